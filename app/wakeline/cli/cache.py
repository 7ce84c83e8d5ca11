"""`wakeline clear-cache`."""

import typer


def clear_cache() -> None:
    """Delete the cached frames of areas of interest."""
    from tracker_core.media import area_cache

    typer.echo(f"Freed {area_cache.clear_cache() / 1e6:,.0f} MB")
