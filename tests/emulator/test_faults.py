"""What stops a run, and what must not."""

import re

import pytest
from emulator.support import CASES, line_of, needs_cuda

pytestmark = pytest.mark.slow
FAULTS, CUDA_ONLY, RACES = (CASES / f"faults/{n}.cu" for n in ("faults", "cuda_only", "races"))
RACE, UNMODELLED, FAULT, TIMEOUT = 66, 69, 70, 124


@pytest.fixture(params=[pytest.param("cuda", marks=needs_cuda), "wave64"])
def run(request, hipwright):
    def run(program, kernel, *options, status=0):
        return hipwright(
            "run", "--device", request.param, program, *options, "--", kernel, status=status
        )

    return run


@pytest.mark.parametrize(
    ("kernel", "block", "thread", "text"),
    [
        ("past_the_end", 1, 63, "write of 4 bytes at byte 508 of allocation 1, which has 508"),
        ("before_the_start", 1, 6, "out-of-bounds read of 4 bytes at byte -4 of allocation 1"),
        ("freed", 0, 0, "which has been freed"),
        ("host_pointer", 0, 0, "which is not device memory"),
        ("variable", 0, 10, "write of 4 bytes at byte 40 of the device variable 'table'"),
        ("static_shared", 1, 63, "at byte 252 of the shared variable 'first', which has 252"),
        ("dynamic_shared", 0, 8, "read of 4 bytes at byte 32 of dynamic shared memory"),
        ("skipped_barrier", 1, 5, "divergent barrier"),
        ("two_barriers", 1, 5, "divergent barrier"),
        ("nobody_signals", 1, 1, "deadlock"),
    ],
)
def test_a_fault_is_located(run, kernel, block, thread, text):
    first, second = run(FAULTS, kernel, status=FAULT).stderr.splitlines()
    assert first.startswith(f"{FAULTS}:{line_of(FAULTS, kernel)}: error: ")
    assert text in first
    assert second == f"  in kernel {kernel}, block ({block},0,0), thread ({thread},0,0)"


@pytest.mark.parametrize("kernel", ["returns_early", "first_waits_for_last", "long_volatile_loop"])
def test_sound_waiting_is_no_fault(run, kernel):
    for seed in (0, 1):
        assert run(FAULTS, kernel, "--seed", seed).stderr == ""


def test_a_timeout_names_the_kernel(run):
    said = run(FAULTS, "counts_forever", "--timeout", 2, status=TIMEOUT).stderr
    assert "while kernel counts_forever ran" in said
    assert "timed out after 2 seconds" in said


def test_a_failed_assertion_fails_the_program(run):
    result = run(FAULTS, "insists", status=None)
    assert result.returncode != 0
    assert "!= 3 || v[0]" in result.stderr


def test_a_stack_overflow_names_the_kernel(run):
    assert "in kernel recurses" in run(FAULTS, "recurses", status=FAULT).stderr


def test_a_function_that_is_not_modelled_is_named(run):
    said = run(FAULTS, "handle", status=UNMODELLED).stderr
    assert re.search("the function '(cuda|hip)IpcGetMemHandle' is not modelled", said)


@needs_cuda
@pytest.mark.parametrize(
    ("kernel", "status", "text"),
    [
        ("absent_lanes", FAULT, "deadlock: the mask 0xffffffff names lanes that wait elsewhere"),
        ("misaligned", FAULT, "misaligned read of 16 bytes at byte 20"),
        ("unknown_ptx", UNMODELLED, "the PTX instruction 'suq.width.b32' is not modelled"),
    ],
)
def test_a_fault_of_cuda_is_located(hipwright, kernel, status, text):
    said = hipwright("run", CUDA_ONLY, "--", kernel, status=status).stderr
    assert f"{CUDA_ONLY}:{line_of(CUDA_ONLY, kernel)}: error: {text}" in said


@needs_cuda
def test_cudas_lanes_progress_independently(hipwright):
    for seed in range(4):
        hipwright("run", CUDA_ONLY, "--seed", seed, "--timeout", 60, "--", "two_locks")


def test_amd_assembly_is_named(hipwright, tmp_path):
    (tmp_path / "a.hip").write_text(
        "#include <hip/hip_runtime.h>\n"
        '__global__ void k(int x) { asm volatile("v_not_b32 %0, %0" : "+v"(x)); }\n'
        "int main() { k<<<1, 1>>>(1); }\n"
    )
    said = hipwright("run", "--device", "wave32", "a.hip", status=UNMODELLED).stderr
    assert "a.hip:2: error: the inline assembly 'v_not_b32 $0, $0' is not modelled" in said


@pytest.mark.parametrize(
    "kernel", ["lost_atomic", "lost_barrier", "across_blocks", "within_a_warp", "early_total"]
)
def test_a_race_is_reported_with_both_lines(run, kernel):
    said = run(RACES, kernel, "--races", status=RACE).stderr
    pairs = re.findall(
        rf"race in kernel {kernel}.*\n.*\.cu:(\d+) by block.*\n.*\.cu:(\d+) by", said
    )
    lines = {str(line_of(RACES, f"{kernel} {n}")) for n in (1, 2)}
    assert lines in map(set, pairs)


@pytest.mark.parametrize(
    "kernel", ["with_barrier", "neighbouring_bytes", "swap_loop", "last_block_sums", "in_step"]
)
def test_ordered_accesses_are_no_race(run, kernel):
    for seed in (0, 1):
        assert run(RACES, kernel, "--races", "--seed", seed).stderr == ""


def test_a_seed_picks_a_schedule(run):
    orders = [run(RACES, "order", "--seed", seed).stdout.split() for seed in (0, 1, 2, 1)]
    assert len({tuple(order) for order in orders}) == 3
    assert orders[1] == orders[3]
    assert all(sorted(map(int, order)) == list(range(256)) for order in orders)


HANDED_ON = """
__global__ void k(int *v, int first) {
    __shared__ int box;
    if (!threadIdx.x) box = 1;
    if (threadIdx.x < first) asm volatile("bar.sync 1, 64;" ::: "memory");
    if (threadIdx.x >= 32) asm volatile("bar.sync 2, 96;" ::: "memory");
    if (threadIdx.x == 100) *v = box;
}
int main(int, char **given) {
    int *v;
    cudaMalloc(&v, 4);
    k<<<1, 128>>>(v, atoi(given[1]));
    cudaDeviceSynchronize();
}
"""


@needs_cuda
def test_a_named_barrier_orders_only_the_warps_that_come_to_it(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text(HANDED_ON)
    assert hipwright("run", "--races", "a.cu", "--", "64").stderr == ""
    assert "write at a.cu:4" in hipwright("run", "--races", "a.cu", "--", "0", status=RACE).stderr
