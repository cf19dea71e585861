"""Right ports whose values differ from the original's, each beside a wrong one that is as near."""

import subprocess
from pathlib import Path

import pytest
from emulator.support import CASES, needs_cuda

pytestmark = [pytest.mark.slow, needs_cuda]
ORIGINAL = CASES / "pairs/subtle.cu"


def needs_protection_keys():
    if " ospke" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no memory protection keys")


@pytest.fixture
def verify(hipwright):
    def run(mode, which, status):
        command = ["verify", ORIGINAL, "--device", "wave64", "--", mode, which]
        return hipwright(*command, status=status).stdout

    return run


@pytest.mark.parametrize(
    "mode, reason",
    [
        ("count", "the original has 10240000, the port has 10239744"),
        ("cancel", "kernel cancel: argument 2, element 0 (float)"),
        ("small", "element 7 (float)"),
        ("records", "no order of the records matches"),
        ("columns", "no order of the records matches"),
        ("tickets", "element 1 (int32): the original has 16, the port has 32"),
        ("pointers", "has a pointer to byte 0, the port has a pointer to byte 16"),
        ("largest", "only in the port, argument 2 depends on memory that nothing has written"),
        ("stale", "kernel stale: argument 2"),
        ("talk", 'what the kernel prints, line 1: the original has "0 has 0.500000"'),
        ("refused", "the port's launch of fill is refused: its grid or its block is too long"),
        ("streams", "kernel twice: argument 2, element 0"),
        ("host_wait", 'standard output, line 1: the original has "5", the port has "0"'),
        ("host_reads", "the host's code touches device memory, at byte 0 of allocation 1"),
        ("prints", 'line 2: the original has "0.12 of 100", the port has "0.13 of 101"'),
        ("writes", "result.txt, line 1"),
        ("checks", 'with its own the port prints "'),
    ],
)
def test_only_the_right_port_agrees(verify, tmp_path, mode, reason):
    if mode == "host_reads":
        needs_protection_keys()
    assert "wave64: agrees" in verify(mode, "right", 0)
    said = verify(mode, "wrong", 1)
    assert "wave64: differs" in said and reason in said
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "mode, reason",
    [
        ("chaos", "kernel chaos: argument 2 depends so much on rounding"),
        ("winner", "depends on the order in which the original's threads run"),
        ("unwritten", "in the original, argument 2 of kernel twice depends on memory that nothing"),
    ],
)
def test_what_cannot_be_compared_does_not_agree(verify, mode, reason):
    verdict = verify(mode, "right", 1).splitlines()[-1]
    assert verdict.startswith("wave64: not verified") and reason in verdict


@pytest.mark.parametrize("mode", ["order", "signals"])
def test_streams_may_run_in_another_order_and_wait_for_each_other(verify, mode):
    assert "wave64: agrees" in verify(mode, "right", 0)


def test_a_plain_run_is_as_unforgiving(hipwright, tmp_path):
    hipwright("run", "--device", "wave64", ORIGINAL, "-o", "a")

    def run(*arguments):
        return subprocess.run([tmp_path / "a", *arguments], capture_output=True, text=True)

    assert [run("host_wait", which).stdout for which in ("right", "wrong")] == ["5\n", "0\n"]
    assert run("signals", "right").stdout == "3\n"
    needs_protection_keys()
    assert [run("host_reads", which).returncode for which in ("right", "wrong")] == [0, 70]
