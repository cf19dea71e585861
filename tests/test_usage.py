"""The command line, and bootstrap."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM
from toolchain import ROOT, default_gpu, hipcc, rocm_5, run
from trees import CUDA, make


def test_every_command_has_help(hipwright):
    commands = re.findall(r"^  (\w+)  ", hipwright("--help").stdout, re.M)
    assert {"translate", "check", "clean", "explain", "doctor"} <= set(commands)
    for command in set(commands) - {"help"}:
        assert f"hipwright {command}" in hipwright("help", command).stdout


def test_version(hipwright):
    assert re.fullmatch(r"hipwright \d+\.\d+\.\d+\n", hipwright("--version").stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("port", "'port' is not a command"),
        ("help port", "'port' is not a command; see 'hipwright --help'"),
        ("translate", "name the files or folders"),
        ("translate .", "need -o DIR or --in-place"),
        ("translate . -o", "-o needs a value"),
        ("translate . -o x --in-place", "either -o or --in-place"),
        ("translate . -o x --fast", "--fast is not an option"),
        ("translate . -o x -j0", "--jobs takes a number"),
        ("translate . -o x --rocm six", "--rocm takes a release"),
        ("translate none.cu -o x", "cannot read none.cu"),
        ("clean", "name the folder"),
        ("clean none", "none"),
        ("explain HW9999", "neither a diagnostic nor"),
    ],
)
def test_wrong_usage(hipwright, tmp_path, arguments, message):
    assert message in hipwright(*arguments.split(), status=2).stderr
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("command", ["explain cudaFree >/dev/full", "cc --toolkit >&-"])
def test_lost_output_is_named_once(command):
    result = subprocess.run(["sh", "-c", f'"$0" {command}', PROGRAM], stderr=subprocess.PIPE)
    assert result.returncode == 2 and result.stderr.count(b"cannot write the output") == 1


def test_explain(hipwright):
    listed = re.findall(r"^(HW\d{4})  (.*)", hipwright("explain").stdout, re.M)
    assert len(listed) > 15
    for code, title in listed:
        assert hipwright("explain", code).stdout.startswith(f"{code}: {title}\n\n")
    assert "hipEventCreateWithFlags($1, $2)" in hipwright("explain", "cudaEventCreate").stdout
    assert "AMD SMI" in hipwright("explain", "nvml.h").stdout


def test_doctor_follows_rocm_path(hipwright, tmp_path):
    environment = os.environ | {"ROCM_PATH": str(tmp_path)}
    assert re.search(r"missing +hipcc", hipwright("doctor", env=environment).stdout)
    version = "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 4\n"
    make(
        tmp_path, {"bin/hipcc": "", "include/hip/hip_version.h": version, "include/rccl/rccl.h": ""}
    )
    (tmp_path / "bin/hipcc").chmod(0o755)
    report = hipwright("doctor", env=environment).stdout
    assert "ROCm 6.4" in report
    assert re.search(r"found +RCCL", report) and re.search(r"missing +hipBLAS", report)


def make_rocm(root, major):
    version = f"#define HIP_VERSION_MAJOR {major}\n#define HIP_VERSION_MINOR 1\n"
    make(root, {"bin/hipcc": "", "include/hip/hip_version.h": version})
    (root / "bin/hipcc").chmod(0o755)
    return root


@pytest.mark.skipif(os.path.exists("/opt/rocm"), reason="/opt/rocm would be taken")
def test_the_fetched_rocm_comes_after_an_installed_one_and_before_debians_5(hipwright, tmp_path):
    def taken(path="/usr/bin", **variables):
        environment = {"PATH": path, "XDG_DATA_HOME": tmp_path} | variables
        report = hipwright("doctor", env=environment).stdout
        root = re.search(r"found +hipcc +(.*)/bin/hipcc", report)[1]
        assert f" in {root}/include\n" in report
        return Path(root)

    debians = rocm_5()
    assert taken() == debians
    fetched = make_rocm(tmp_path / "hipwright/rocm", 7)
    assert taken() == fetched
    installed = make_rocm(tmp_path / "installed", 5)
    assert taken(f"{installed}/bin:/usr/bin") == installed
    assert taken(f"{installed}/bin", ROCM_PATH=debians) == debians


@pytest.mark.skipif(os.path.exists("/opt/rocm"), reason="/opt/rocm would be taken")
def test_on_a_machine_with_a_gpu_cc_takes_the_rocm_that_runs_programs(hipwright, tmp_path):
    debians = rocm_5()
    fetched = make_rocm(tmp_path / "hipwright/rocm", 7)
    make(tmp_path, {"hipwright/rocm/hipwright-fetched": "", "a.cu": CUDA})
    environment = {"PATH": f"{tmp_path}:/usr/bin", "XDG_DATA_HOME": tmp_path}
    environment["HIPWRIGHT_CACHE"] = tmp_path / "cache"
    for gpu, root, runtime in (("gfx000", fetched, "missing"), ("gfx1030", debians, "found")):
        make(tmp_path, {"rocm_agent_enumerator": f"#!/bin/sh\necho {gpu}\n"})
        (tmp_path / "rocm_agent_enumerator").chmod(0o755)
        steps = hipwright("cc", "-dryrun", "-c", "a.cu", env=environment).stderr
        assert f"#$ {root}/bin/hipcc " in steps
        report = hipwright("doctor", env=environment).stdout
        assert f" {fetched}/bin/hipcc\n" in report and re.search(f"{runtime} +HIP runtime", report)


def test_progress_shows_only_on_a_terminal(hipwright, tmp_path):
    make(tmp_path, {"src/a.h": CUDA, "src/b.txt": ""})
    summary = "hipwright: ported 1 of 1 source file, 2 written; no errors\n"
    assert hipwright("translate", "src", "-o", "piped").stderr == summary
    ours, theirs = pty.openpty()
    command = [PROGRAM, "translate", "src", "-o", "out"]
    subprocess.run(command, cwd=tmp_path, stderr=theirs, env={"TERM": "xterm"}, check=True)
    shown = os.read(ours, 4096).decode()
    assert "reading 1/1" in shown and shown.endswith("\r\x1b[K" + summary.replace("\n", "\r\n"))


def test_bootstrap_names_what_it_cannot_install(tmp_path):
    make(tmp_path, {"grep": "#!/bin/sh\nexit 1\n"})  # so that this is not Debian 12
    (tmp_path / "grep").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "LLVM_CONFIG": "none"}
    result = subprocess.run(
        [ROOT / "bootstrap", "build"], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 2 and "libclang 22 (Debian: libclang-22-dev)" in result.stderr


@pytest.mark.slow
def test_the_demo(tmp_path):
    hipcc()
    assert f"compiled for {default_gpu()}" in run([ROOT / "examples/demo", tmp_path])
