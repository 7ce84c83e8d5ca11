"""Values as they stand in text files."""

import html
import json
import re
from pathlib import Path
from typing import Any

from tracker_core.errors import WakelineError
from tracker_core.files import check_annotation_size, record_read

NUMBER = re.compile(r"[-+−]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|none|skip", re.IGNORECASE)
"""A cell that holds a number, or a word that stands for its absence."""
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A|#)")
_NOT_XML = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ud800-\\udfff\\ufffe\\uffff]")
_START = 16_000


def decimal(value: float | None, places: int = 3) -> str:
    """Without an exponent or trailing zeros; empty for no value."""
    return "" if value is None else f"{value:z.{places}f}".rstrip("0").rstrip(".")


def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def uninert(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_cell(text: str) -> str:
    text = inert(text)
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'[",\r\n]', text) else text


def xml_text(text: str) -> str:
    """For an element, or an attribute in double quotes."""
    escaped = html.escape(_NOT_XML.sub("\ufffd", text), quote=False).replace('"', "&quot;")
    return re.sub("[\t\n\r]", lambda found: f"&#{ord(found[0])};", escaped)


def is_comment(line: str) -> bool:
    """Unlike a spreadsheet's error, such as #DIV/0!, whose line is still a row."""
    return "#" in line and bool(_COMMENT.match(line))


def read_lines(path: Path) -> list[str]:
    """Without the blank ones at the end."""
    return read_text(path).rstrip().splitlines()


def read_start(path: Path) -> str:
    return read_text(path, _START)


def read_text(path: Path, most: int = -1) -> str:
    try:
        check_annotation_size(path, path.stat().st_size)
        record_read(path)
        with path.open(encoding="utf-8-sig") as file:
            return file.read(most)
    except OSError as error:
        raise WakelineError(f"{path}: cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise WakelineError(f"{path}: is not UTF-8 text; save it as that") from error


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise WakelineError(f"{path}: line {error.lineno}: is not JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise WakelineError(f"{path}: is nested too deeply, or has a number that is too long") from error


def fields(line: str) -> list[str]:
    """Of a line of numbers. Where semicolons or tabs part them, a comma is the decimal mark."""
    line = line.strip().strip("[]()")
    if mark := next((mark for mark in ";\t" if re.search(rf"[^,\s] *{mark}[ \t]*[^,\s]", line)), None):
        parts = [part.replace(",", ".") for part in re.split(f"{mark}+", line)]
    else:
        parts = line.rstrip(";").split("," if "," in line else None)
    parts = [part.strip().strip("\"'") for part in parts]
    while parts and not parts[-1]:
        parts.pop()
    return parts


def read_numbers(path: Path) -> list[float]:
    """All of a file's, on one line or on many."""
    try:
        return [float(word) for word in re.split(r"[,;\s]+", read_text(path)) if word]
    except ValueError as error:
        raise WakelineError(f"{path}: should hold only numbers: {error}") from error
