"""Makes .venv and installs Wakeline into it, then opens the window or runs the tests.

    python3 packaging/bootstrap.py run [CLIP]
    python3 packaging/bootstrap.py test [PYTEST ARGUMENTS]

It needs only the standard library, and skips whatever is already in place.
"""

import ctypes
import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TORCH = "2.13.0"
READERS_VENV = ROOT / ".venv-readers"
READERS = (
    "datumaro==1.13.12",
    "trackeval==1.3.0",
    "pycocotools==2.0.11",
    "got10k==0.1.3",
    "six",
    "supervision==0.34.4",
)

QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
"""What Qt loads on Linux and its wheel does not bring, with the Debian package of each."""


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Wakeline needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not arguments or arguments[0] not in ("run", "test"):
        sys.exit(__doc__)
    action, *rest = arguments
    if sys.platform == "linux":
        install_system_packages()
    install_wakeline(for_tests=action == "test")
    if action == "test":
        if "WAKELINE_READERS" not in os.environ:
            os.environ["WAKELINE_READERS"] = str(install_readers())
        return subprocess.call([PYTHON, "-m", "pytest", *rest], cwd=ROOT)
    return subprocess.call([PYTHON, ROOT / "main.py", *rest])


def install_system_packages() -> None:
    missing = {name: package for name, package in QT_LIBRARIES.items() if not loads(name)}
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        missing["Python's venv module"] = f"python3.{sys.version_info.minor}-venv"
    if not missing:
        return
    if shutil.which("apt-get") is None:
        sys.exit(
            f"Install these with your system's package manager, then run this again: {', '.join(missing)}"
        )
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    install = ["apt-get", "install", "-y", *missing.values()]
    if as_root and shutil.which("sudo") is None:
        sys.exit(f"Run this as root, then run this script again: {' '.join(install)}")
    subprocess.call([*as_root, "apt-get", "update"])  # One stale source must not stop the install.
    step("Installing system libraries", [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", *install])


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_wakeline(*, for_tests: bool) -> None:
    torch = torch_requirement(sys.platform, usable_cuda_version())
    digest = hashlib.sha256(
        (ROOT / "pyproject.toml").read_bytes() + ascii((torch, ROOT)).encode()
    ).hexdigest()
    stamp = VENV / "wakeline-installed"
    wanted, with_tests = f"{digest} {for_tests}", f"{digest} True"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() in (wanted, with_tests):
        return
    step("Making .venv", [sys.executable, "-m", "venv", str(VENV)])
    pip = [str(PYTHON), "-m", "pip", "install"]
    step("Installing torch", [*pip, *torch])
    step("Installing Wakeline", [*pip, "--editable", ".[dev]" if for_tests else "."])
    stamp.write_text(wanted)


def install_readers() -> Path:
    """Other tools' readers, which the tests try our exports on. Returns their environment's Python.

    They are kept apart because TrackEval brings an OpenCV with a Qt of its own.
    """
    python = READERS_VENV / PYTHON.relative_to(VENV)
    stamp = READERS_VENV / "readers-installed"
    if not (python.exists() and stamp.exists() and stamp.read_text() == " ".join(READERS)):
        step("Making .venv-readers", [sys.executable, "-m", "venv", str(READERS_VENV)])
        step("Installing other tools' readers", [str(python), "-m", "pip", "install", *READERS])
        stamp.write_text(" ".join(READERS))
    return python


def usable_cuda_version() -> int | None:
    """The newest major version of CUDA that the NVIDIA driver and the GPUs all run, if there is a GPU."""
    driver = re.search(r"CUDA (?:\w+ )?Version: *(\d+)", nvidia_smi())
    if driver is None:
        return None
    capabilities = re.findall(
        r"^\d+\.\d+", nvidia_smi("--query-gpu=compute_cap", "--format=csv"), re.MULTILINE
    )
    before_turing = any(float(capability) < 7.5 for capability in capabilities)
    return min(int(driver[1]), 12) if before_turing else int(driver[1])


def nvidia_smi(*arguments: str) -> str:
    try:
        return subprocess.check_output(["nvidia-smi", *arguments], text=True, errors="replace", timeout=30)
    except (OSError, subprocess.SubprocessError):
        return ""


def torch_requirement(platform: str, cuda: int | None) -> list[str]:
    """pip's arguments. PyPI's build has CUDA 13 on Linux, and no CUDA on Windows."""
    if cuda is None or cuda < 12:
        return [f"torch=={TORCH}"]
    if platform == "linux" and cuda >= 13:
        return [f"torch==={TORCH}"]  # Three signs rule out a +cpu build, even one that is installed.
    build = "cu130" if cuda >= 13 else "cu126"
    return [f"torch=={TORCH}+{build}", "--extra-index-url", f"https://download.pytorch.org/whl/{build}"]


def step(title: str, command: list[str]) -> None:
    print(f"== {title}", flush=True)
    if subprocess.call(command, cwd=ROOT):
        sys.exit(f"{title} failed: {' '.join(command)}")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
