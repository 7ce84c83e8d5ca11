"""`wakeline info`."""

import json
from typing import Annotated, Any

import typer

from wakeline.cli.options import ClipArgument


def info(
    source: ClipArgument, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Print the facts of a clip."""
    from tracker_core.library import open_project

    project, clip = open_project(source, without_clip=True)
    fps = project.rate or clip.fps
    intervals = float(project.clip.intervals()[-1]) + 1
    facts: dict[str, Any] = {
        "path": str(project.clip.path),
        "kind": clip.kind,
        "frames": len(clip),
        "width": clip.width,
        "height": clip.height,
        "fps": fps and round(fps, 6),
        "duration_s": fps and round(intervals / fps, 6),
        "tracks": len(project.tracks),
        "pixel_aspect": round(project.clip.pixel_aspect, 6),
        "georeference": project.clip.georeference and project.clip.georeference.source,
    }
    if as_json:
        print(json.dumps(facts | {"notes": clip.notes}))
        return
    for name, value in [*facts.items(), *(("note", note) for note in clip.notes)]:
        typer.echo(f"{name:<14}{'unknown' if value is None else value}")
