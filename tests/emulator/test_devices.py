"""What the three devices compute."""

import pytest
from emulator.support import CASES, WAVES, needs_cuda
from toolchain import rocm_release

pytestmark = pytest.mark.slow


def stems(paths):
    return [pytest.param(path, id=path.stem) for path in sorted(paths)]


@needs_cuda
@pytest.mark.parametrize("case", stems((CASES.parent.parent / "cases").glob("*.cu")))
def test_each_case_passes_as_cuda(hipwright, case):
    assert hipwright("run", "--device", "cuda", case).stdout == "PASS\n"


@pytest.mark.parametrize("device", WAVES)
def test_diverged_lanes_run_in_lockstep(hipwright, device):
    for seed in (0, 1, 2):
        program = CASES / "waves/divergence.hip"
        assert hipwright("run", "--device", device, program, "--seed", seed).stdout == "PASS\n"


@pytest.mark.parametrize("device", WAVES)
def test_rocms_device_library_runs(hipwright, device):
    printed = hipwright("run", "--device", device, CASES / "waves/device_library.hip").stdout
    assert printed == "   -3|ab  |2.50|10000000000|z\nPASS\n"


def test_wave64_is_a_gfx942(hipwright):
    if rocm_release() < 700:
        pytest.skip("the program uses ROCm 7's headers")
    printed = hipwright("run", "--device", "wave64", CASES / "waves/gfx942.hip").stdout
    assert printed == "gfx942 9.4\nPASS\n"


def test_hipblas_takes_old_and_new_enumerators(hipwright):
    printed = hipwright("run", "--device", "wave64", CASES / "waves/blas.hip").stdout
    assert printed == "10 14 14 20 7 10 15 22 5 11 11 25 3\n"
