"""Choosing where the networks run."""

import shutil
import subprocess

import torch

from tracker_core.errors import WakelineError


def choose_device(name: str = "auto") -> torch.device:
    """CUDA, then MPS, then the CPU; or the named device, if it works."""
    if name == "auto":
        return next(torch.device(kind) for kind in ("cuda", "mps", "cpu") if _works(kind))
    if name.partition(":")[0] not in ("cpu", "cuda", "mps"):
        raise WakelineError(f"unknown device {name!r}: choose auto, cpu, cuda, cuda:N or mps")
    if not _works(name):
        raise WakelineError(f"device {name!r} is not available to torch {torch.__version__} on this machine")
    return torch.device(name)


def describe(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()


def unused_gpu_warning() -> str | None:
    """A message, if the machine has an NVIDIA GPU that this torch cannot use."""
    if _works("cuda") or (tool := shutil.which("nvidia-smi")) is None:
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


def _works(name: str) -> bool:
    """Run a kernel: a build can list a GPU that it has no code for."""
    try:
        return bool(torch.ones(1, device=name).add(1).item())
    except (AssertionError, RuntimeError):
        return False
