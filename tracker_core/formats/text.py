"""Values as they are written into text files."""


def decimal(value: float | None, places: int = 3) -> str:
    """Without an exponent or trailing zeros; empty for no value."""
    return "" if value is None else f"{value:z.{places}f}".rstrip("0").rstrip(".")


def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
