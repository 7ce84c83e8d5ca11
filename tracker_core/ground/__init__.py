"""The ground model: where the ground is on each frame, when the frame was taken, and how the ground looks.

`frames.registered` gives a clip's frames with their camera maps and times, and `background.with_background`
adds the background. `affine` moves points by those maps, and `local.LocalShift` corrects them near one place.
"""
