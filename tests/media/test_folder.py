import numpy as np
import pytest

from tests.clips import number_on, numbered, write_folder, write_image
from tracker_core import WakelineError, open_clip
from tracker_core.media.read_ahead import read_ahead


def numbers_in(folder):
    clip = open_clip(folder)
    return [number_on(image) for image in clip.frames(range(len(clip)))]


def test_frames_come_in_numeric_order_without_the_strays(tmp_path):
    for position, number in enumerate([*range(1, 13), 999, 1004, 10003]):
        write_image(tmp_path / f"f{number}.{'PNG' if number == 4 else 'png'}", numbered(position))
    for stray in ("Thumbs.db", "groundtruth.txt", "._f1.png", ".DS_Store"):
        (tmp_path / stray).write_bytes(b"stray")
    for stray in ("preview.jpg", "f1 - Copy.png", "f2.jpg"):
        write_image(tmp_path / stray, numbered(99))
    (tmp_path / "old.png").mkdir()
    assert numbers_in(tmp_path) == list(range(15))
    assert [note.split()[:3] for note in open_clip(tmp_path).notes] == [
        ["left", "out", "3"],
        ["the", "file", "names"],
    ]


def test_a_benchmark_folder_opens_by_its_img_folder(tmp_path):
    write_folder(tmp_path / "img", map(numbered, range(3)))
    write_image(tmp_path / "first.png", numbered(99))
    assert numbers_in(tmp_path) == [0, 1, 2]


def test_two_sequences_in_one_folder_are_not_guessed_between(tmp_path):
    for index in range(4):
        write_image(tmp_path / f"{index}.png", numbered(index))
        write_image(tmp_path / f"{index}_mask.png", numbered(0))
    with pytest.raises(WakelineError, match=r"two sequences.*0\.png.*0_mask\.png"):
        open_clip(tmp_path)


def test_frames_that_differ_by_a_row_keep_their_pixels_in_place(tmp_path):
    sizes = [(160, 96), (160, 97), (159, 95), (161, 96)]
    clip = open_clip(write_folder(tmp_path / "clip", [numbered(n, *size) for n, size in enumerate(sizes)]))
    for index in range(4):
        assert np.array_equal(clip.frame(index), numbered(index))


@pytest.mark.parametrize(
    ("spoil", "cause"), [(b"", "damaged"), (b"not a picture", "damaged"), (None, "is 320×96")]
)
def test_a_bad_frame_is_named_and_all_the_others_are_read(tmp_path, spoil, cause):
    folder = write_folder(tmp_path / "clip", map(numbered, range(6)))
    if spoil is None:
        write_image(folder / "0004.png", numbered(3, width=320))
    else:
        (folder / "0004.png").write_bytes(spoil)
    clip = open_clip(folder)
    assert [None if each is None else number_on(each) for each in read_ahead(clip, range(6))] == [
        0,
        1,
        2,
        None,
        4,
        5,
    ]
    assert "0004.png" in clip.damage_notes[0]
    with pytest.raises(WakelineError, match=f"0004.png.*{cause}"):
        clip.frame(3)


def test_sixteen_bit_frames_are_visible_and_do_not_flicker(tmp_path):
    ground = np.random.default_rng(0).integers(200, 400, (96, 160)).astype(np.uint16)
    bright = ground.copy()
    bright[10:40, 10:40] = 900
    clip = open_clip(write_folder(tmp_path / "deep", [ground, bright]))
    assert 60 < clip.frame(0).mean() < 160
    assert clip.frame(1)[20, 20, 0] == 255
    assert np.array_equal(clip.frame(0)[50:], clip.frame(1)[50:])


def test_limits_and_emptiness_are_named(tmp_path):
    with pytest.raises(WakelineError, match="holds no frames"):
        open_clip(tmp_path)
    write_image(tmp_path / "1.png", np.zeros((1, 32_769), np.uint8))
    with pytest.raises(WakelineError, match="limit of 32,768 px"):
        open_clip(tmp_path)
