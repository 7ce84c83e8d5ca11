"""What can be told of a machine's GPU without loading torch."""

import shutil
import subprocess
import sys
from pathlib import Path

_DEVICE_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def may_have_gpu() -> bool:
    """Whether it is worth asking torch."""
    has_driver = shutil.which("nvidia-smi") is not None or any(Path(name).exists() for name in _DEVICE_FILES)
    return has_driver or sys.platform == "darwin"


def cuda_count() -> int:
    """It loads torch only where there may be a GPU."""
    if not may_have_gpu():
        return 0
    import torch

    return torch.cuda.device_count()


def unused_gpu_warning() -> str | None:
    """A message, if the machine has an NVIDIA GPU that this torch cannot use."""
    if (tool := shutil.which("nvidia-smi")) is None:
        return None
    import torch

    from tracker_core.networks.device import works

    if works("cuda"):
        return None
    try:
        query = [tool, "--query-gpu=name", "--format=csv,noheader"]
        names = subprocess.run(
            query, capture_output=True, text=True, timeout=5, check=True
        ).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return None
    if not names:
        return None
    cause = "is a build without CUDA" if torch.version.cuda is None else "does not work with it or its driver"
    return (
        f"Found {names[0]}, but torch {torch.__version__} {cause}, so tracking runs on the CPU. "
        "Run the set-up command again, or install a matching build from pytorch.org."
    )
