"""Small files as other tools write them. A box's x is ten times its true frame, so a shift shows."""

import json

from tests.clips import numbered, write_image
from tracker_core import load

WIDTH, HEIGHT = 160, 96


def pictures(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(names):
        write_image(folder / name, numbered(number))
    return folder


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def yolo_line(frame, label=0, more=""):
    return (
        f"{label} {(10 * frame + 10) / WIDTH} {20 / HEIGHT} {20 / WIDTH} {20 / HEIGHT} {more}".strip() + "\n"
    )


def coco(path, images, **tables):
    """`images` has the fields of each by its true frame."""
    contents = {
        "images": [{"id": frame + 50, **fields} for frame, fields in images.items()],
        "annotations": [
            {"id": n, "image_id": n + 50, "category_id": 1, "track_id": 3, "bbox": [10 * n, 10, 20, 20]}
            for n in images
        ],
        "categories": [{"id": 1, "name": "ship"}],
    }
    return written(path, json.dumps(contents | tables))


def cvat_box(frame, number=None, inside="", **fields):
    fields = {
        "frame": frame if number is None else number,
        "xtl": 10 * frame,
        "xbr": 10 * frame + 20,
    } | fields
    text = " ".join(f'{name}="{value}"' for name, value in fields.items())
    return f'<box {text} ytl="10" ybr="30">{inside}</box>'


def cvat(path, body, meta=""):
    return written(path, f"<annotations><version>1.1</version><meta>{meta}</meta>{body}</annotations>")


def task(start, stop, step=1, more="", tag="task"):
    frames = f"<start_frame>{start}</start_frame><stop_frame>{stop}</stop_frame>"
    return f"<{tag}>{frames}<frame_filter>step={step}</frame_filter>{more}</{tag}>"


def placed(path, **options):
    """The frames that have boxes, once each box is seen to be on its true one."""
    marks = [mark for track in load(path, **options)[0].tracks.values() for mark in track if mark.box]
    assert [round(mark.box.x / 10, 3) for mark in marks] == [mark.frame for mark in marks]
    return sorted(mark.frame for mark in marks)


def notes_of(path, **options):
    return " | ".join(load(path, **options)[2])
