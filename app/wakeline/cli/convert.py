"""`wakeline convert`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from tracker_core.errors import WakelineError
from wakeline.cli.options import FpsOption, GsdOption, OverwriteOption
from wakeline.cli.terminal import progress_bar, say

_NAMES = (
    "project, csv, cvat, coco, mot, mot-results, viso, yolo, yolo-obb, dota, viame, vot, otb, uav123, "
    "got10k, "
    "lasot, satsot, sv248s, ootb; to write, also geojson or kml"
)


def convert(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="A file of annotations, or a data set's folder.")
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A file; or, without a suffix, a new folder.")],
    from_format: Annotated[
        str | None, typer.Option("--from", metavar="F", help=f"{_NAMES}. [default: by its contents]")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="F", help="The same names. [default: by OUT's suffix]")
    ] = None,
    clip: Annotated[Path | None, typer.Option(help="The clip that the boxes are on.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="A frame's, if there is no clip.")] = None,
    video: Annotated[
        str | None, typer.Option(help="Which one, of a file or a folder that holds several.")
    ] = None,
    origin: Annotated[
        int | None, typer.Option(min=0, max=1, help="What IN counts pixels from. [default: its format's]")
    ] = None,
    first_frame: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The number that IN gives the clip's first frame. [default: its format's]"
        ),
    ] = None,
    to_origin: Annotated[int | None, typer.Option(min=0, max=1, help="The same for OUT.")] = None,
    frames: Annotated[str | None, typer.Option(metavar="png|jpg", help="Write the frames too.")] = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Only the reviewed tracks.")] = False,
    seen: Annotated[bool, typer.Option("--seen", help="Only manual and tracked boxes.")] = False,
    in_scene: Annotated[
        bool, typer.Option("--in-scene", help="For a saved area: boxes in the pixels of its scene.")
    ] = False,
    one_class: Annotated[
        bool, typer.Option("--one-class", help="Write every track as of one class, for TrackEval.")
    ] = False,
    gsd: GsdOption = None,
    fps: FpsOption = None,
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help="Of frame 0, for KML, in ISO 8601.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Convert annotations. Whatever is dropped, cut or assumed is reported."""
    from tracker_core import library
    from tracker_core.annotations.project import MadeBy
    from tracker_core.annotations.project_file import is_project
    from tracker_core.files import path_key
    from tracker_core.formats.exporting import Choices

    library.export_format(out, to, with_frames=bool(frames))
    project, opened, notes = library.load(
        source,
        from_format,
        clip=clip,
        size=_parse_size(size),
        origin=origin,
        video=video,
        first_frame=first_frame,
    )
    project.sources += (source,) if clip is None else (source, clip)
    if not is_project(source):
        what = path_key(source), video, path_key(project.clip.path)
        project.made_by = f"{MadeBy.CONVERSION} {what!a}"
    library.set_scale(project, fps, gsd, start)
    say(*(f"{source}: {note}" for note in notes))
    with opened, progress_bar("Writing") as progress:
        choices = Choices(reviewed, seen, frames, to_origin, in_scene, one_class)
        notes = library.export(project, opened, out, to, choices, progress, overwrite=overwrite)
    say(*(f"{out}: {note}" for note in notes))


def _parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*([1-9]\d*)\s*[x×X,]\s*([1-9]\d*)\s*", text)):
        raise WakelineError(f"--size {text!r} is not of the form 1920x1080")
    return int(found[1]), int(found[2])
