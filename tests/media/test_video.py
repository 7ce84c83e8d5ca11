import av
import numpy as np
import pytest

from tests.clips import number_on, numbered, write_video
from tracker_core import WakelineError, open_clip
from tracker_core.media.read_ahead import read_ahead

B_FRAMES = {"g": "40", "bf": "3", "x264-params": "scenecut=0:b-adapt=0"}
OPEN_GOP = {"g": "40", "bf": "3", "x264-params": "scenecut=0:b-adapt=0:open-gop=1"}


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        *((f"clip.{suffix}", "libx264", B_FRAMES) for suffix in ("mp4", "mov", "mkv", "ts", "avi", "h264")),
        *((f"open.{suffix}", "libx264", OPEN_GOP) for suffix in ("mp4", "mkv", "ts", "avi")),
        ("clip.avi", "mpeg4", {"g": "30", "bf": "2"}),
        ("clip.avi", "mjpeg", {}),
        ("clip.mpg", "mpeg2video", {"g": "15", "bf": "2"}),
        ("a: 港口 %d.mp4", "mpeg4", {}),
    ],
)
def test_a_frame_is_the_same_however_it_is_reached(tmp_path, name, codec, options):
    with open_clip(write_video(tmp_path / name, 130, codec, options=options)) as clip:
        assert (len(clip), clip.width, clip.height, round(clip.fps)) == (130, 160, 96, 25)
        in_order = list(clip.frames(range(130)))
        assert [number_on(image) for image in in_order] == list(range(130))
        for index in [
            129,
            0,
            41,
            39,
            40,
            1,
            *range(83, 76, -1),
            *np.random.default_rng(0).integers(130, size=25),
        ]:
            assert np.array_equal(clip.frame(index), in_order[index]), index
        assert [number_on(image) for image in read_ahead(clip, range(100, 19, -1))] == list(
            range(100, 19, -1)
        )


def test_a_variable_rate_keeps_its_frames_and_times(tmp_path):
    times = np.cumsum([0] + [40] * 29 + [200] * 30).tolist()
    clip = open_clip(write_video(tmp_path / "uneven.mp4", 60, milliseconds=times, options=B_FRAMES))
    assert [number_on(clip.frame(index)) for index in (59, 45, 3)] == [59, 45, 3]
    assert clip.times == pytest.approx(np.divide(times, 1000))


def test_joined_recordings_whose_stamps_repeat_are_counted(tmp_path):
    part = write_video(tmp_path / "part.ts", 20, options=B_FRAMES).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    clip = open_clip(tmp_path / "joined.ts")
    assert [len(clip), number_on(clip.frame(35)), number_on(clip.frame(19))] == [40, 15, 19]


def test_a_rotation_tag_is_obeyed(tmp_path):
    with av.open(tmp_path / "turned.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=25, width=160, height=96)
        stream.set_display_rotation(90)  # Anticlockwise.
        container.mux(stream.encode(av.VideoFrame.from_ndarray(numbered(5), "bgr24")) + stream.encode())
    clip = open_clip(tmp_path / "turned.mp4")
    assert (clip.width, clip.height, number_on(np.rot90(clip.frame(0), -1))) == (96, 160, 5)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "is an empty file"),
        ("noise.mp4", bytes(range(256)) * 40, "cannot be read as a video"),
        ("groundtruth.txt", b"1,2,3,4\n" * 3000, "holds no video"),
        ("still.png", b"x", "single image"),
    ],
)
def test_what_is_no_video_is_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WakelineError, match=f"{name}.*{cause}"):
        open_clip(tmp_path / name)


def test_a_video_whose_tags_are_not_utf8_opens(tmp_path):
    path = write_video(tmp_path / "clip.mp4", 5)
    data = path.read_bytes()
    assert b"VideoHandler" in data
    path.write_bytes(
        data.replace(b"VideoHandler", "吉林一号视频".encode("gbk")).replace(b"Lavf", b"\xff\xfe\xb5\xb5")
    )
    assert number_on(open_clip(path).frame(4)) == 4
