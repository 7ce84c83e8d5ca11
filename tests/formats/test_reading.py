import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker_core import State, WakelineError
from tracker_core.formats.box_lines import box_lines, read_box_lines
from tracker_core.formats.wakeline_csv import read_csv


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,3,4\n5,6,7,8",
        "\ufeff1.5, 2, 3, 4\r\n5, 6, 7, 8\r\n\r\n",
        "1.5\t2\t3\t4\n5\t6\t7\t8\t\n",
        "1.5,\t2,\t3,\t4\n5,6,7,8,\n",
        "  1.5  2 3 4\n5e0 6 7 8\n",
        "1,5;2;3;4\n5;6;7;8\n",
        '"x","y","w","h"\n"1.5","2","3","4"\n"5","6","7","8"\n',
        "# boxes\n[1.5, 2, 3, 4]\n[5, 6, 7, 8]\n",
        "1.5,2,4.5,2,4.5,6,1.5,6\n5,6,7,8\n",
    ],
)
def test_boxes_are_read_however_they_were_saved(text, tmp_path):
    (tmp_path / "a.txt").write_text(text, "utf-8", newline="")
    assert read_box_lines(tmp_path / "a.txt").series.boxes.tolist() == [[1.5, 2, 3, 4], [5, 6, 7, 8]]


def test_every_mark_of_absence_keeps_its_frame(tmp_path):
    (tmp_path / "a.txt").write_text(
        "1,1,2,2\n9.98,188.56,5.54,0\nNaN,NaN,NaN,NaN\nNone\n0,0,0,0\nskip\n3,3,2,2\n"
    )
    series, _, notes = read_box_lines(tmp_path / "a.txt")
    assert series.visible.tolist() == [True, False, False, False, False, False, True]
    assert series.hidden.tolist() == [False, True, True, True, True, False, False]
    assert "first on line 2" in notes[0]


@pytest.mark.parametrize(
    "line", ["", "1,2,3", "1,2,3,4,5", "1,2,,4", "1,5 2,5 3,5 4,5", "inf,1,2,3", "7", "ship", "#DIV/0!,2,3,4"]
)
def test_a_line_that_is_no_box_is_named(line, tmp_path):
    (tmp_path / "a.txt").write_text(f"1,1,2,2\n{line}\n1,1,2,2\n")
    with pytest.raises(WakelineError, match=r"a\.txt: line 2: "):
        read_box_lines(tmp_path / "a.txt")


@given(
    st.lists(
        st.tuples(*[st.floats(-99, 9999)] * 2, *[st.floats(0.01, 999)] * 2) | st.just((np.nan,) * 4),
        min_size=1,
    )
)
def test_boxes_survive_writing_and_reading(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round.txt"
    path.write_text(box_lines(np.array(rows), origin=1))
    assert read_box_lines(path).series.moved(-1).boxes == pytest.approx(np.array(rows), abs=6e-4, nan_ok=True)


@pytest.mark.parametrize(
    "text",
    [
        "track,frame,x,y,w,h,score,state\n7,4,1.5,2,3,4,0.5,tracked\n7,5,,,,,0,lost\n",
        "Harbour, north\n\n State ;Frame;Track;X;Y;W;H\nLost;5;7;;;;\n;;;;;;\nTracked;4;7;1,5;2;3;4\n",
    ],
)
def test_our_csv_is_read_as_a_spreadsheet_leaves_it(text, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    marks = [(mark.frame, mark.box, mark.state) for mark in read_csv(tmp_path / "a.csv")[7]]
    assert marks == [(4, (1.5, 2, 3, 4), State.TRACKED), (5, None, State.LOST)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("0,2,2,3,3", "already has another box"), ("1.5,1,1,2,2", "frame is '1.5'"), ("1,1,1,2", "h is ''")],
)
def test_a_bad_row_of_our_csv_is_named(row, cause, tmp_path):
    (tmp_path / "a.csv").write_text(f"frame,x,y,w,h\n0,1,1,2,2\n{row}\n")
    with pytest.raises(WakelineError, match=f"line 3: .*{cause}"):
        read_csv(tmp_path / "a.csv")
