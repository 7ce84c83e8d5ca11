import os
import runpy
from pathlib import Path

import pytest

BOOTSTRAP = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "bootstrap.py"))


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
@pytest.mark.parametrize(
    ("platform", "driver", "capability", "expected"),
    [
        ("linux", None, None, "torch==2.13.0"),
        ("linux", "13.0", "8.6", "torch===2.13.0"),
        ("linux", "13.0", "6.1", "torch==2.13.0+cu126"),
        ("linux", "12.8", "8.6", "torch==2.13.0+cu126"),
        ("win32", "13.1", "12.0", "torch==2.13.0+cu130"),
    ],
)
def test_torch_is_chosen_for_the_gpu(platform, driver, capability, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    if driver:
        tool = tmp_path / "nvidia-smi"
        tool.write_text(f'#!/bin/sh\n[ -z "$1" ] && echo "| CUDA Version: {driver} |" || echo {capability}\n')
        tool.chmod(0o755)
    assert BOOTSTRAP["torch_requirement"](platform, BOOTSTRAP["usable_cuda_version"]())[0] == expected


def test_without_apt_the_missing_libraries_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(BOOTSTRAP["QT_LIBRARIES"], "libabsent.so.1", "libabsent1")
    with pytest.raises(SystemExit, match=r"libabsent\.so\.1"):
        BOOTSTRAP["install_system_packages"]()
