"""Files that ship with Wakeline: weights and their cards, the demo clip, the icon and the theme."""

from pathlib import Path

ROOT = Path(__file__).parent
DEMO_CLIP = ROOT / "demo" / "rendered-harbour.mp4"
DEMO_TARGETS = DEMO_CLIP.with_suffix(".json")


def weights_path(tracker: str, profile: str) -> Path:
    return ROOT / "weights" / f"{tracker}-{profile}.safetensors"
