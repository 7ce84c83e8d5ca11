"""Builds dist/wakeline, which runs without Python, from the packages of this environment."""

import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from PySide6.QtGui import QImage

import wakeline_resources

ROOT = Path(__file__).resolve().parent.parent
_PARTS, _ICON = ROOT / "packaging" / "bundle", wakeline_resources.ROOT / "icon.svg"
_LEGAL = "LICEN", "COPYING", "NOTICE", "THIRDPARTY"


def main() -> None:
    (ROOT / "build").mkdir(exist_ok=True)
    if not QImage(str(_ICON)).save(str(ROOT / "build" / "wakeline.png")):
        sys.exit(f"{_ICON} could not be drawn")
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", _PARTS / "wakeline.spec"], cwd=ROOT, check=True
    )
    bundle = ROOT / "dist" / "wakeline"
    for name in ("LICENSE", "NOTICES.md"):
        shutil.copy(ROOT / name, bundle)
    _copy_licences("wakeline", set(), bundle / "licences", set())
    if sys.platform == "linux":
        shutil.copy(_ICON, bundle / "wakeline.svg")
        for name in ("wakeline.desktop", "add-to-menu.sh"):
            shutil.copy(_PARTS / name, bundle)
    print(bundle)


def _copy_licences(name: str, extras: set[str], folder: Path, done: set[str]) -> None:
    """Of a package and of all that it needs, with the metadata that names each one's terms."""
    package = metadata.distribution(name)
    if (key := f"{package.name} {sorted(extras)}") in done:
        return
    done.add(key)
    for file in package.files or []:
        if file.name == "METADATA" or (
            file.name.upper().startswith(_LEGAL) and file.suffix not in (".py", ".pyc")
        ):
            copy = folder / package.name / "-".join(file.parts[1:] or file.parts)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(str(file.locate()), copy)
    for need in map(Requirement, package.requires or []):
        if need.marker is None or any(need.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            _copy_licences(need.name, need.extras, folder, done)


if __name__ == "__main__":
    main()
