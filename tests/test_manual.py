"""The manual's examples run, and its links lead somewhere."""

import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from tracker_core import open_project
from wakeline import cli

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
ON_THE_DEMO = ["docs/commands.md", "README.md", "docs/analysis.md", "docs/archives.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [
        words[n + 1 :] for words in lines for n, word in enumerate(words) if re.search(r"\bwakeline$", word)
    ]


def test_the_examples_run_on_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = [words for page in ON_THE_DEMO for words in commands(page) if "--scheduler" not in words]
    for words in dict.fromkeys(map(tuple, examples)):
        assert cli.main(list(words)) == 0, words
        assert "--out" not in words or Path(words[words.index("--out") + 1]).exists()
    assert len(examples) > 10
    for name in ("two.csv", "results/harbour.csv"):
        states = [row["state"] for row in csv.DictReader(Path(name).read_text().splitlines())]
        assert states.count("tracked") > 0.9 * len(states)
    printed = []
    for example in blocks("docs/library.md", "python"):
        Path("example.py").write_text(example)
        printed.append(subprocess.check_output([sys.executable, "example.py"], text=True).splitlines())
    assert len(printed[0]) == 101 and all(line.endswith("tracked") for line in printed[0][1:])
    assert open_project("ship.h5")[0].tracks[1].span == range(101)
    assert printed[1] == ["harbour skipped"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere_and_every_command_parses(page):
    """Those that need a data set, a cluster or a GPU cannot be run here."""
    for name, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    for name in re.findall(r"`(\w+/[\w/]+\.py)`", page.read_text("utf-8")):
        assert (ROOT / name).exists() or (ROOT / "tracker_core" / name).exists(), name
    group = typer.main.get_command(cli.application())
    for name, *words in commands(page):
        assert group.commands[name].make_context(name, words).params


@pytest.mark.parametrize("words", [["--help"], ["info", "job.h5"], ["convert", "job.h5", "job.xml"]])
def test_light_commands_load_neither_torch_nor_qt(tmp_path, words):
    cli.main(["copy-demo", "--out", str(tmp_path)])
    (tmp_path / "harbour.h5").rename(tmp_path / "job.h5")
    heavy = {"torch", "PySide6", "scipy", "dask", "onnxruntime"} | ({"numpy"} if "--help" in words else set())
    program = f"import sys, wakeline.cli as c; sys.exit(c.main() or list({heavy} & set(sys.modules)) or 0)"
    subprocess.run([sys.executable, "-c", program, *words], cwd=tmp_path, check=True, capture_output=True)
