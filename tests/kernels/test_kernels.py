"""Builds the shim and the kernels, and runs their one suite on every device that there is."""

import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from toolchain import default_gpu

from . import mutate

ROOT = Path(__file__).resolve().parents[2]
CASES = sorted((ROOT / "tests/kernels/cases").glob("*.txt"))
NO_LARGE = ["--no-large", "left to another test"]
has_nvcc = shutil.which(os.environ.get("NVCC", "nvcc")) or Path("/usr/local/cuda/bin").is_dir()
needs_nvcc = pytest.mark.skipif(not has_nvcc, reason="needs the CUDA toolkit")


def run(*command, status=0, **variables):
    result = subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True, timeout=900
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def build(*targets):
    """One Ninja at a time, since tests run in parallel."""
    with open(ROOT / "build/ninja.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("ninja", *targets)


def build_suite(root="build"):
    build(f"{root}/bin/kernel-suite", f"{root}/lib/libhw_example.so")


def check_report(output, label, may_skip=r"large/"):
    """Every recorded case ran, and only the expected tests were skipped."""
    recorded = {name for file in CASES for name in re.findall(r"(?m)^case (.*)", file.read_text())}
    passed = re.findall(r"(?m)^PASS (\S+)", output)
    skipped = re.findall(r"(?m)^SKIP (\S+):", output)
    assert recorded < {*passed, *skipped}
    assert [name for name in skipped if not re.search(may_skip, name)] == []
    assert f"{label}: {len(passed)} passed, 0 failed, {len(skipped)} skipped\n" in output


@pytest.mark.parametrize("threads", ["1", "3", "5"])
@pytest.mark.parametrize("simd", ["sse2", "avx2", "avx512"])
def test_cpu(simd, threads):
    needed = {"sse2": "sse2", "avx2": "avx2", "avx512": "avx512vl"}[simd]
    if needed not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor has no {simd}")
    build_suite()
    command = "tests/kernels/run", "cpu", "--", "--verbose", *NO_LARGE
    check_report(run(*command, HW_CPU_SIMD=simd, HW_NUM_THREADS=threads), "cpu")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scale", "l2norm", "adam", "gemm", "potrf", "potri"])
def test_more_than_2_to_the_31_elements(name):
    build_suite()
    command = ["build/bin/kernel-suite", "--verbose", "--only", f"large/{name}", *CASES]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    if reason := re.search(r"(?m)^SKIP .*?: (.*)", output):
        pytest.skip(reason[1])
    assert re.search(r"cpu: [12] passed, 0 failed, 0 skipped", output), output


def test_example_plugin_built_from_public_headers(tmp_path):
    build_suite()
    plugin = tmp_path / "libvendor.so"
    links = "-Lbuild/lib", "-lhw_kernels", "-lhw_runtime", "-lm"
    run("cc", "-shared", "-fPIC", "-I.", "examples/plugin/example.c", *links, "-o", plugin)
    command = "build/bin/kernel-suite", "--verbose", "--backend", "example", *CASES
    output = run(*command, HW_BACKENDS=str(plugin))
    check_report(output, "example", may_skip=r"^large/|^functor/|^(?!gemm).*/fp64$")
    assert "back end example has no multi_tensor.adam kernel for fp64" in output


@pytest.mark.slow
@pytest.mark.parametrize("device", [pytest.param("cuda", marks=needs_nvcc), "wave64", "wave32"])
def test_emulated(device):
    build_suite()
    output = run("tests/kernels/run", device, "--", "--verbose")
    check_report(output, device)
    assert f"with warps of {64 if device == 'wave64' else 32}\n" in output


@pytest.mark.slow
def test_a_small_network_takes_few_launches(tmp_path):
    build_suite()
    build("build/lib/libhw_emulated-wave64.so")
    libraries = ROOT / "build/lib"
    links = f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lhw_kernels", "-lhw_runtime"
    run("cc", "-I.", "tests/kernels/cases/launches.c", "-o", tmp_path / "a", *links)
    record = "build/bin/hipwright", "record", "-o", tmp_path / "trace", "--", tmp_path / "a"
    for mode in "12345":
        said = [run(*record, mode, steps, HW_BACKENDS="emulated-wave64") for steps in ("2", "40")]
        few, many = (int(re.search(r"(\d+) launch", text)[1]) for text in said)
        assert few == many <= 4


@pytest.mark.slow
@needs_nvcc
def test_ninja_target_prints_a_line_for_each_device():
    build_suite()
    assert run("ninja", "-t", "commands", "test-kernels").endswith("tests/kernels/run\n")
    said = run("tests/kernels/run", "--", "--only", "sgd/")
    labels = re.findall(r"(?m)^(\w+): [1-9]\d* passed, 0 failed, \d+ skipped$", said)
    assert labels[:5] == ["cpu", "example", "cuda", "wave64", "wave32"]


@pytest.mark.slow
@pytest.mark.parametrize("vendor", [pytest.param("cuda", marks=needs_nvcc), "hip"])
def test_vendor_library_links_and_loads(vendor):
    build_suite()
    targets = ["sm_80", "sm_90"] if vendor == "cuda" else [default_gpu(), "gfx1030"]
    build(f"kernels-{vendor}")
    library = (ROOT / f"build/lib/libhw_{vendor}.so").read_bytes()
    assert all(target.encode() in library for target in targets)
    # With the GPUs hidden it loads, and says why it has no device; the cpu still works.
    hidden = {"HW_BACKENDS": vendor, "CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    output = run("build/bin/kernel-suite", "--backend", vendor, *CASES, status=2, **hidden)
    assert f"{vendor}: counting devices: " in output
    run("build/bin/kernel-suite", "--only", "shim/", *CASES, **hidden)


@pytest.mark.slow
@pytest.mark.parametrize(("device", "node"), [("nvidia", "/dev/nvidiactl"), ("amd", "/dev/kfd")])
def test_real_gpu(device, node):
    if not Path(node).exists():
        pytest.skip(f"no {device} GPU")
    build_suite()
    check_report(run("tests/kernels/run", device, "--", "--verbose"), device)


def sanitized(program, *arguments, backends="", leaks=True):
    # The thread sanitizer of older compilers cannot start under every address layout.
    return run(
        *("setarch", "-R") * ("tsan" in program and can_fix_layout()),
        program,
        *arguments,
        HW_BACKENDS=backends,
        HW_NUM_THREADS="3",
        OPENBLAS_NUM_THREADS="1",
        ASAN_OPTIONS=f"detect_leaks={leaks:d}",
        TSAN_OPTIONS="atexit_sleep_ms=50",
    )


def can_fix_layout():
    return subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("sanitizer", ["asan", "tsan"])
def test_suite_under_sanitizer(sanitizer):
    build_suite(f"build/{sanitizer}")
    program = f"build/{sanitizer}/bin/kernel-suite"
    output = sanitized(program, "--verbose", "--no-guards", *NO_LARGE, *CASES, backends="example")
    check_report(output, "cpu")


EXITS = {
    "early-handler": "5 tasks done, refused",
    "late-handler": "5 tasks done, served",
    "early-static": "5 tasks done, refused",
    "late-static": "5 tasks done, served",
    "explicit-shutdown": "5 tasks done, refused",
    "exit-from-thread": "5 tasks done, refused",
    "task-uses-static": "table holds 1",
    "task-queues-more": "6 tasks done",
    "exit-from-task": "leaving",
    "busy-threads": "4 threads stopped",
    "forked-child": "child gave 7",
}


@pytest.mark.slow
@pytest.mark.parametrize("scenario", EXITS)
@pytest.mark.parametrize("sanitizer", ["asan", "tsan"])
def test_exit(sanitizer, scenario):
    program = f"build/{sanitizer}/bin/exit-scenarios"
    build(program, f"build/{sanitizer}/lib/libhw_example.so")
    for device in ([], ["gpu"]):
        # After shutdown a GPU's objects are left to the system, as is all that a child inherits.
        leaks = not device and scenario != "forked-child"
        output = sanitized(program, scenario, *device, backends="example", leaks=leaks)
        assert output == EXITS[scenario] + "\n"


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_training_example(device):
    build("kernel-examples")
    output = run("build/bin/train-example", device, HW_BACKENDS="example")
    losses = {name: float(loss) for name, loss in re.findall(r"(\w+) +loss (\S+)", output)}
    assert losses.pop("Untrained") > 0.6
    assert losses.keys() == {"SGD", "AdamW", "Adagrad", "NovoGrad", "LAMB"}
    assert max(losses.values()) < 0.02


def test_missing_gpu_is_explained():
    build("kernel-examples")
    output = run("build/bin/train-example", "gpu", status=2, HW_BACKENDS="absent")
    assert re.search(r"there is no gpu\(0\): 0 GPUs were found; absent: .*libhw_absent.so", output)


def test_libraries_need_no_toolchain():
    build("kernels")
    needed = re.findall(r"NEEDED.*\[(\w+)", run("readelf", "-d", "build/lib/libhw_kernels.so"))
    needed += re.findall(r"NEEDED.*\[(\w+)", run("readelf", "-d", "build/lib/libhw_runtime.so"))
    assert {"libc"} <= set(needed) <= {"libc", "libm", "libhw_runtime", "ld"}
    exported = run("nm", "-D", "--defined-only", "-j", *(ROOT / "build/lib").glob("libhw_[kr]*.so"))
    assert {name[:3] for name in exported.split() if "/" not in name} == {"hw_"}


def test_suite_notices_a_wrong_value(tmp_path):
    build_suite()
    case = "version 1\ncase wrong\ncall scale\nset scale 2\nset in_place 1\nset tolerance 1e-6\n"
    (tmp_path / "case.txt").write_text(
        case + "list in 1 0 1 0 1 1 0 2\ngive in 0 1 3\nwant in 0 1 6 7\n"
    )
    output = run("build/bin/kernel-suite", "--only", "wrong", tmp_path / "case.txt", status=1)
    assert output == "FAIL wrong: in[0][1] is 6, not 7\ncpu: 0 passed, 1 failed, 0 skipped\n"


def test_mutations_still_apply():
    for file, name, text, _ in mutate.mutations("cpu") + mutate.mutations("cuda"):
        assert (ROOT / file).read_text().count(text) == 1, name
