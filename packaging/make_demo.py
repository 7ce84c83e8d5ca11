"""Renders the demo clip, its poster and its first boxes into the resources."""

import json

import av
import cv2

from tracker_core.training.renderer.harbour import HEIGHT, WIDTH, harbour
from wakeline_resources import DEMO_CLIP, DEMO_TARGETS

_LABELS = ["ferry", "freighter", "airliner", "launch"]
_POSTER_FRAME = 70


def main() -> None:
    scene = harbour()
    DEMO_CLIP.parent.mkdir(exist_ok=True)
    with av.open(DEMO_CLIP, "w") as container:
        stream = container.add_stream("libx264", rate=25, options={"crf": "19", "g": "30", "preset": "slow"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        for index in range(scene.frames):
            image = scene.render(index)
            cv2.putText(
                image,
                "RENDERED SCENE",
                (12, 22),
                cv2.FONT_HERSHEY_SIMPLEX,
                0.45,
                (205, 190, 160),
                1,
                cv2.LINE_AA,
            )
            if index == _POSTER_FRAME:
                cv2.imwrite(str(DEMO_CLIP.with_suffix(".jpg")), image, [cv2.IMWRITE_JPEG_QUALITY, 88])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    targets = [
        {"label": label, "box": [round(value, 1) for value in scene.box(mover, 0)]}
        for label, mover in zip(_LABELS, scene.movers, strict=False)
    ]
    DEMO_TARGETS.write_text(json.dumps(targets) + "\n")


if __name__ == "__main__":
    main()
