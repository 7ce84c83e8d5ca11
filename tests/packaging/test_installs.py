"""What users install. The slow checks run when WAKELINE_INSTALLS is set, and need Linux, Xvfb and xdotool."""

import csv
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUNDLE = ROOT / "dist" / "wakeline"
slow = pytest.mark.skipif(
    not os.environ.get("WAKELINE_INSTALLS"), reason="set WAKELINE_INSTALLS; it takes minutes"
)
OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    return next(folder.glob("*.whl"))


def states_in(path):
    return [row["state"] for row in csv.DictReader(path.read_text().splitlines())]


def do_the_main_job(program, folder, around=OFFLINE):
    """With an environment that knows nothing of the checkout."""
    folder.mkdir()
    bare = {"HOME": str(folder), "PATH": "/usr/sbin:/usr/bin:/bin"}
    many = [f"--box={766 + shift / 9},284,64,18" for shift in range(10)]
    for words in (
        ["copy-demo"],
        ["track", "demo/harbour.mp4", *many, "--out=many.h5"],
        [
            "track",
            "demo/harbour.mp4",
            many[0] + "@0:3",
            "--tracker=siammca",
            "--profile=paper",
            "--out=paper.csv",
        ],
        ["convert", "many.h5", "many.csv", "--gsd=0.92"],
        ["report", "many.h5", "--out=report.html"],
        ["render", "many.h5", "--out=video.mp4", "--frames=0:9", "--maps"],
        ["score", "many.csv", "many.h5", "--out=scores"],
        ["crop", "many.h5", "--area=700,250,150,100", "--out=demo/part"],
        ["batch", "demo", "--detect", "--out=found", "--workers=2"],
        ["train", "--steps=2", "--batch=2", "--out=own.safetensors"],
        ["track", "demo/harbour.mp4", many[0] + "@0:3", "--weights=own.safetensors", "--out=own.csv"],
    ):
        subprocess.run([*around, program, *words], cwd=folder, env=bare, check=True, timeout=600)
    assert states_in(folder / "many.csv").count("tracked") > 3400
    assert states_in(folder / "paper.csv") == ["manual"] + ["tracked"] * 3
    assert states_in(folder / "found" / "harbour.csv").count("tracked") > 1000


def track_the_demo_in_the_window(program, folder, around=OFFLINE):
    reader, writer = os.pipe()
    screen = subprocess.Popen(
        ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1600x1000x24"], pass_fds=[writer]
    )
    bare = {
        "HOME": str(folder),
        "PATH": "/usr/sbin:/usr/bin:/bin",
        "DISPLAY": f":{os.read(reader, 9).decode().strip()}",
    }
    window = subprocess.Popen([*around, program], cwd=folder, env=bare)

    def xdotool(*words):
        subprocess.run(["xdotool", *words], env=bare, check=True, timeout=90, capture_output=True)

    def at(title, *words):
        xdotool("search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync", "sleep", "1")
        xdotool(*words)

    try:
        at("^Wakeline$", "key", "Return")
        at("rendered-harbour", "key", "ctrl+t")
        for attempt in range(6):
            time.sleep(16)  # The demo is tracked in real time, or slower on a busy machine.
            at("rendered-harbour", "key", "ctrl+e")
            at("Export CSV", "type", f"{attempt}.csv")
            xdotool("key", "Return", "sleep", "3")
            if len(states := states_in(folder / f"{attempt}.csv")) == 4 * 360:
                break
    finally:
        for process in (window, screen):
            process.terminate()
            process.wait()
    assert len(states) == 4 * 360 and states.count("tracked") > 1200


def test_the_wheel_holds_every_file_of_the_packages_and_the_licences(wheel):
    held = set(zipfile.ZipFile(wheel).namelist())
    for package in ("app/wakeline", "tracker_core", "resources/wakeline_resources"):
        files = [path for path in (ROOT / package).rglob("*.*") if "__pycache__" not in path.parts]
        assert {path.relative_to((ROOT / package).parent).as_posix() for path in files} <= held
    assert {"LICENSE", "NOTICES.md"} <= {name.rpartition("/")[2] for name in held}


def test_every_dependency_has_a_notice_and_no_upper_bound():
    notices = (ROOT / "NOTICES.md").read_text("utf-8")
    for need in tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]:
        assert re.fullmatch(r"[\w-]+(\[\w+\])?>=[\d.]+", need)
        assert re.match(r"[\w-]+", need)[0] in notices


@slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_does_the_main_job_offline(wheel, tmp_path, source):
    venv.create(environment := tmp_path / "environment", with_pip=True)
    torch = f"torch=={metadata.version('torch').partition('+')[0]}"
    wanted = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    for need in (torch, wanted):
        subprocess.run([environment / "bin" / "python", "-I", "-m", "pip", "install", "-q", need], check=True)
    do_the_main_job(environment / "bin" / "wakeline", tmp_path / "job")
    track_the_demo_in_the_window(environment / "bin" / "wakeline", tmp_path / "job")
    shutil.rmtree(environment)


@slow
def test_the_bundle_does_the_main_job_where_there_is_no_python(tmp_path):
    assert BUNDLE.is_dir(), "run packaging/make_bundle.py first"
    shutil.copytree(BUNDLE, moved := tmp_path / "moved here", symlinks=True)
    homes = [ROOT, *Path("/usr/lib").glob("python3*"), *[sys.base_prefix] * (sys.base_prefix != "/usr")]
    hide = "".join(f"mount -t tmpfs none '{home}' && " for home in homes)
    around = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide + 'exec "$@"', "-", *OFFLINE]
    do_the_main_job(moved / "wakeline", tmp_path / "job", around)
    track_the_demo_in_the_window(moved / "wakeline", tmp_path / "job", around)
    subprocess.run(
        [moved / "add-to-menu.sh"], env={"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}, check=True
    )
    subprocess.run(
        ["desktop-file-validate", tmp_path / ".local/share/applications/wakeline.desktop"], check=True
    )
    assert b"Wakeline" in subprocess.check_output([tmp_path / ".local/bin/wakeline", "--version"])
    assert any((moved / "licences" / "torch").iterdir())
    shutil.rmtree(moved)
