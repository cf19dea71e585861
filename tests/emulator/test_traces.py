"""`record` and `compare`, on the emulator and on stand-ins for the vendors' runtime libraries."""

import json
import shutil

import pytest
from conftest import PROGRAM
from emulator.support import CASES, needs_cuda
from toolchain import run

FOLDER = CASES / "traces"
ORIGINAL = FOLDER / "sums.cu"


@pytest.fixture
def record(hipwright, tmp_path):
    """Records the program of a vendor, whose ballot counts `lanes` lanes."""

    def on(gpu, name, lanes, *more):
        macros = [f"-DGPU(name)={gpu}##name", f"-DREGISTER=__{gpu}RegisterFunction"]
        command = ["gcc", "-w", *macros, f"-DLANES={64 if gpu == 'hip' else 32}", "-o"]
        library = tmp_path / f"lib{gpu}.so"
        run([*command, library, "-shared", "-fPIC", FOLDER / "runtime.c"])
        run([*command, tmp_path / gpu, FOLDER / "program.c", library])
        return hipwright("record", "-o", name, "--", f"./{gpu}", lanes, *more)

    return on


def test_two_vendors_are_compared(hipwright, record, tmp_path):
    assert record("cuda", "a", 32).stdout.startswith("on A narrow GPU\ntook")
    record("hip", "right", 32)
    record("hip", "wrong", 64)
    record("hip", "refused", 32, "with too many threads")
    assert (
        "right: agrees: 2 launches, 1 copy to the host" in hipwright("compare", "a", "right").stdout
    )
    said = hipwright("compare", "a", "wrong", "--report", "r.json", status=1).stdout
    assert "wrong: differs: launch 2, kernel votes: allocation 2 of those with 256 bytes" in said
    assert json.loads((tmp_path / "r.json").read_text())["ports"][0]["difference"]["launch"] == 2
    said = hipwright("compare", "a", "refused", status=1).stdout
    assert "the port's launch of votes is refused: too many threads" in said
    assert "kernel fill" in hipwright("compare", "a", "right", "--tolerance", 0, status=1).stdout


def test_a_trace_that_is_not_whole_is_refused(hipwright, record, tmp_path):
    record("cuda", "a", 32)
    whole = (tmp_path / "a").read_bytes()
    for size in [*range(16, len(whole), 97), len(whole) - 1]:
        (tmp_path / "b").write_bytes(whole[:size])
        assert "b is cut short" in hipwright("compare", "a", "b", status=2).stderr
    for place in range(24, len(whole), 31):
        (tmp_path / "b").write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
        assert hipwright("compare", "a", "b", status=None).returncode in (0, 1, 2)
    (tmp_path / "b").write_bytes(whole.replace(b"trace 1", b"trace 2", 1))
    assert "later version" in hipwright("compare", "b", "a", status=2).stderr
    assert "is no trace" in hipwright("compare", "a", "cuda", status=2).stderr


def test_a_recording_replaces_only_a_trace_and_says_if_it_saw_nothing(hipwright, tmp_path):
    (tmp_path / "mine").write_text("text")
    assert "is no trace" in hipwright("record", "-o", "mine", "--", "true", status=2).stderr
    assert (tmp_path / "mine").read_text() == "text"
    for _ in range(2):
        assert "-cudart shared" in hipwright("record", "-o", "t", "--", "true", status=1).stderr
    assert "no kernel ran" in hipwright("compare", "t", "t", status=1).stdout


@pytest.mark.slow
@needs_cuda
def test_a_port_that_only_renames_is_caught_on_the_emulator(hipwright, record, tmp_path):
    text = ORIGINAL.read_text().replace("cuda_runtime", "hip/hip_runtime")
    text = text.replace("cudaDeviceProp", "hipDeviceProp_t").replace("cuda", "hip")
    (tmp_path / "renamed.hip").write_text(text.replace("_sync(0xffffffff, ", "("))
    shutil.copy(ORIGINAL, tmp_path)
    hipwright("record", "-o", "original", "--", PROGRAM, "run", "sums.cu")
    for source, name in [("sums.cu", "port"), ("renamed.hip", "renamed")]:
        hipwright("record", "-o", name, "--", PROGRAM, "run", "--device", "wave64", source)
    hipwright("run", "--device", "wave64", "renamed.hip", "-o", "built")
    hipwright("record", "-o", "built before", "--", "./built")
    record("hip", "real", 32)
    for name in ["port", "real"]:
        assert f"{name}: agrees" in hipwright("compare", "original", name).stdout
    for name in ["renamed", "built before"]:
        said = hipwright("compare", "original", name, status=1).stdout
        assert "launch 2, kernel votes: argument 1, element 0 (int32): the original has 32" in said
