"""PyAV beside Qt."""

import subprocess
import sys

import pytest

PROGRAM = """
import sys
from tracker_core import open_clip
from wakeline_resources import DEMO_CLIP

clip = open_clip(DEMO_CLIP)
clip.frame(len(clip) - 1)
print(sys.getrefcount(None) % 2**32)
"""


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="None is immortal")
def test_decoding_is_months_from_using_up_the_references_to_none_that_qt_sees():
    """In a new process, where it has fewest."""
    assert 10**9 < int(subprocess.check_output([sys.executable, "-c", PROGRAM])) < 2**31
