"""Choosing where the networks run."""

import torch

from tracker_core.errors import WakelineError


def choose_device(name: str = "auto") -> torch.device:
    """CUDA, then MPS, then the CPU; or the named device, if it works."""
    if name == "auto":
        return next(torch.device(kind) for kind in ("cuda", "mps", "cpu") if works(kind))
    if name.partition(":")[0] not in ("cpu", "cuda", "mps"):
        raise WakelineError(f"unknown device {name!r}: choose auto, cpu, cuda, cuda:N or mps")
    if not works(name):
        raise WakelineError(f"device {name!r} is not available to torch {torch.__version__} on this machine")
    return torch.device(name)


def present_devices() -> dict[str, str]:
    """Titles by name, the best first. A GPU is only listed: trying it would take some of its memory."""
    names = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    names += ["mps"] * torch.backends.mps.is_available()
    return {name: describe(torch.device(name)) for name in (*names, "cpu")}


def describe(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()


def works(name: str) -> bool:
    """Run a kernel: a build can list a GPU that it has no code for."""
    try:
        return bool(torch.ones(1, device=name).add(1).item())
    except (AssertionError, RuntimeError):
        return False
