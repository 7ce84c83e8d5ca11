# For PyInstaller. `packaging/make_bundle.py` runs it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from tracker_core.version import VERSION

ROOT = Path(SPECPATH).parents[1]
ICON = None if sys.platform == "linux" else str(ROOT / "build" / "wakeline.png")

analysis = Analysis(
    ["entry.py"],
    pathex=[str(ROOT / folder) for folder in (".", "app", "resources")],
    # These import by name, or from compiled code, where the analysis cannot see it.
    hiddenimports=[
        "tracker_core.tracking.helpers.__main__",
        "matplotlib.backends.backend_svg",
        *(name for package in ("tracker_core", "av", "rasterio") for name in collect_submodules(package)),
    ],
    datas=[
        *collect_data_files("wakeline_resources"),
        *collect_data_files("rasterio", includes=["gdal_data", "proj_data"]),
    ],
    excludes=["IPython", "hypothesis", "mypy", "pyogrio", "pytest", "tkinter"],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
)
# Torch's wheel carries the programs that test it, and its C++ headers.
SPARE = tuple(str(Path("torch", folder)) for folder in ("test", "include", "bin/test_"))
binaries, datas = ([each for each in toc if not each[0].startswith(SPARE)] for toc in (analysis.binaries, analysis.datas))

archive = PYZ(analysis.pure)


def executable(name, console):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON)


# Only on Windows does one program not do for both a terminal and a double click.
programs = [executable("wakeline", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(executable("wakelinew", console=False))
folder = COLLECT(*programs, binaries, datas, name="wakeline")
if sys.platform == "darwin":
    BUNDLE(folder, name="Wakeline.app", icon=ICON, version=VERSION, info_plist={"NSHighResolutionCapable": True})
