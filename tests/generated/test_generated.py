"""Seeded kernels give the same results as CUDA and as a port."""

import pytest
from emulator.support import needs_cuda
from generated.pieces import Piece
from generated.sweep import BATCH, Kernel, check, difference, generate, shrink

pytestmark = [pytest.mark.slow, needs_cuda]


@pytest.mark.parametrize("first", range(0, 300, BATCH))
def test_generated_kernels_agree(first):
    report = check(range(first, first + BATCH))
    assert not report, report


def test_a_wide_vector_in_a_structure_is_filled():
    assert "ulonglong4 m" in str(generate(9236))
    assert not check(range(9236, 9237))


def test_a_difference_is_found_and_shrunk():
    """With --warp native a port has another warpSize."""
    harmless, wrong = Piece("", "fold(h, r);"), Piece("", "fold(h, warpSize);")
    kernels = [Kernel(1, "64", (harmless,)), Kernel(2, "64", (harmless, wrong))]
    _, suspects = difference(kernels, "--warp", "native")
    assert shrink(suspects, "--warp", "native") == [Kernel(2, "64", (wrong,))]
    assert generate(5) == generate(5) != generate(6)
