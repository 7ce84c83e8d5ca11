import csv
import re
import subprocess
import sys
from pathlib import Path

from tracker_core import open_project

README = Path(__file__).parents[1] / "README.md"


def test_the_readme_example_runs(tmp_path):
    example = re.search(r"```python\n(.*?)```", README.read_text("utf-8"), re.DOTALL)[1]
    assert len(example.splitlines()) <= 10
    done = subprocess.run(
        [sys.executable, "-c", example], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    rows = list(csv.DictReader((tmp_path / "ship.csv").read_text().splitlines()))
    assert len(rows) == len(done.stdout.splitlines()) == 101
    assert {row["state"] for row in rows[1:]} == {"tracked"}
    assert open_project(tmp_path / "ship.h5")[0].tracks[1].span == range(101)
