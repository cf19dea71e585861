"""What `hipwright cc` makes of nvcc's command line, as -dryrun shows it."""

import os
import re
import shlex
import shutil

import pytest
from toolchain import ROOT, hipcc, run
from trees import make

PROGRAM = ROOT / "build/bin/hipwright"


@pytest.fixture
def steps(hipwright, tmp_path, monkeypatch):
    """The commands for a line, under a ROCm that has only hipcc's name and two libraries."""
    rocm = ["bin/hipcc", "include/hip/hip_version.h", "lib/libamdhip64.so", "lib/libhipblas.so"]
    make(tmp_path, {f"rocm/{name}": "" for name in rocm})
    make(tmp_path, {"a.cu": "int a;\n", "b.cpp": "int b;\n", "c.c": "int c;\n"})
    (tmp_path / "rocm/bin/hipcc").chmod(0o755)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path / "rocm"))

    def dry_run(line):
        said = hipwright("cc", "-dryrun", *shlex.split(line)).stderr
        return [shlex.split(step) for step in re.findall(r"^#\$ ((?!\w+=|--).*)", said, re.M)]

    return dry_run


def holds(command, words):
    wanted = shlex.split(words)
    return any(command[i : i + len(wanted)] == wanted for i in range(len(command)))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-DA=1,B -U C -D=E", "-DA=1 -DB -UC -DE"),
        (r"""'-DS="a,b"' '-DT=a\,b' '-DF(a,b)=a b'""", """'-DS="a,b"' -DT=a,b '-DF(a,b)=a b'"""),
        ("--include-path=x,y -I z -isystem=s", "-Ix -Iy -Iz -isystems"),
        ("-Xcompiler '-Wall -fPIC,-pipe' -Xcompiler=-pthread", "-Wall -fPIC -pipe -pthread"),
        ("-Xcompiler -ffast-math", "-Xarch_host -ffast-math"),
        ("-O 2", "-Xarch_host -O2"),
        ("-forward-unknown-to-host-compiler -march=native -fPIC", "-march=native -fPIC"),
        ("--std c++20", "-std=c++20"),
        ("-rdc=true", "-fgpu-rdc"),
        ("--use_fast_math", "-fcuda-approx-transcendentals -fgpu-flush-denormals-to-zero"),
        ("--fmad=false", "-Xarch_device -ffp-contract=off"),
        ("--default-stream per-thread", "-fgpu-default-stream=per-thread"),
        ("-D__CUDA_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_OPERATORS__"),
        ("-arch=gfx942 -arch gfx1100", "--offload-arch=gfx942 --offload-arch=gfx1100 -c"),
        ("-odir out", "-o out/a.o"),
        ("-fatbin", "-o a.fatbin"),
    ],
)
def test_compiling(steps, line, words):
    (command,) = steps(f"-c a.cu {line}")
    assert holds(command, words), command


def test_host_files_go_to_the_host_compiler(steps):
    cxx, c = steps("-c b.cpp c.c -std=c++14 -ccbin clang++ -O1")
    assert cxx[0] == "clang++" and holds(cxx, "-std=c++14") and holds(cxx, "-o b.o -x c++ b.cpp")
    assert "-std=c++14" not in c and holds(c, "-O1") and holds(c, "-x c c.c")
    assert holds(steps("-c b.cpp -x cu")[0], "-x hip b.cpp")


def test_linking(steps, hipwright, tmp_path):
    (link,) = steps("x.o -lcublas,m /cuda/libcudart_static.a -Xlinker -rpath,/x -shared -o y.so")
    assert holds(link, "x.o -lcublas -lm -lcudart -Xlinker -rpath -Xlinker /x -shared")
    toolkit = hipwright("cc", "--toolkit").stdout.strip()
    assert link[:2] == ["g++", f"-L{toolkit}/lib64"]
    with open(f"{toolkit}/lib64/libcublas.so") as script:
        assert f"{tmp_path}/rocm/lib/libhipblas.so" in script.read()
    said = hipwright("cc", "-dryrun", "x.o", "-lcufft", "-lnvidia-ml", "-lcublas").stderr
    assert re.findall(r"warning: (\S+) is left out.*HW4102", said) == ["-lcufft", "-lnvidia-ml"]
    assert steps("-lib x.o y.o -o z.a") == [["ar", "cr", "z.a", "x.o", "y.o"]]


def test_options_files_and_variables(steps, tmp_path, monkeypatch):
    (tmp_path / "one").write_bytes(b'\xef\xbb\xbf-DB="x y"\r\n@two\r\n')
    (tmp_path / "two").write_text("'-DC=p q' -DD=\\\"s\\\"")
    monkeypatch.setenv("NVCC_PREPEND_FLAGS", "-DA")
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-DE -c")
    (command,) = steps("--options-file one a.cu")
    assert holds(command, """-DA '-DB=x y' '-DC=p q' '-DD="s"' -DE""")


def test_the_gpu_is_the_variables_then_the_machines_then_the_default(steps, tmp_path, monkeypatch):
    def gpus(machine):
        (tmp_path / "rocm/bin/rocm_agent_enumerator").write_text(f"#!/bin/sh\necho {machine}\n")
        (tmp_path / "rocm/bin/rocm_agent_enumerator").chmod(0o755)
        return re.findall(r"--offload-arch=(\S+)", " ".join(steps("-c a.cu -arch=sm_70")[0]))

    monkeypatch.setenv("HIPWRIGHT_ARCH", "gfx908;gfx942:xnack-")
    assert gpus("gfx1100") == ["gfx908", "gfx942:xnack-"]
    monkeypatch.delenv("HIPWRIGHT_ARCH")
    assert gpus("gfx000 gfx1100 gfx1100") == ["gfx1100"]
    assert gpus("gfx000") == ["gfx942"]
    version = "#define HIP_VERSION_MAJOR 5\n#define HIP_VERSION_MINOR 7\n"
    make(tmp_path, {"rocm/include/hip/hip_version.h": version})
    assert gpus("gfx000") == ["gfx90a"]


@pytest.mark.parametrize(
    ("line", "arch"),
    [
        ("", 80),
        ("-arch=native", 80),
        ("-arch=sm_60 -arch=compute_86 -code=sm_86", 86),
        ("-arch sm_90a", 90),
        ("-gencode arch=compute_70,code=sm_70 -gencode=arch=compute_90,code=sm_90", 70),
        ("""'--generate-code=arch=compute_75,code=[compute_75,sm_75]' -arch=sm_61""", 75),
        ("""-gencode 'arch=compute_89,code=\\"sm_89,compute_89\\"'""", 89),
        ("-arch=sm_90 --cuda-arch 700", 70),
    ],
)
def test_the_branches_taken(steps, hipwright, line, arch):
    said = hipwright("cc", "-dryrun", "-c", "a.cu", *shlex.split(line)).stderr
    assert f"-arch compute_{arch}\n" in said


@pytest.mark.parametrize(
    "flag", ["-maxrregcount 32", "-Xptxas -dlcm=cg", "-restrict", "-keep", "-prec-div=false"]
)
def test_a_flag_without_effect_is_named(steps, hipwright, flag):
    said = hipwright("cc", "-dryrun", "-w", "-c", "a.cu", *flag.split()).stderr
    assert re.search(rf"warning: {flag} has no effect: .* \[HW4101\]", said)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "name the files"),
        ("-c a.cu -fPIC", "-fPIC is not an option of nvcc"),
        ("-c a.cu b.cpp -o x.o", "-o names one output"),
        ("-c a.cu -o ./a.cu", "cannot be an output too"),
        ("-c a.cu -o", "-o needs a value"),
        ("-c=1 a.cu", "takes no value"),
        ("-c a.cu -rdc=yes", "one of 'true false'"),
        ("-c a.cu -arch=sm_x", "not an architecture"),
        ("-c a.cu '-arch=gfx90a$x'", "not the name of a GPU"),
        ("""-c a.cu -Xcompiler '"-a'""", "leaves a quote open"),
        ("notes.txt", "neither a source"),
        ("-c none.cu", "cannot read none.cu"),
        ("-dlink none.o", "cannot read none.o"),
        ("@none", "cannot read the options file none"),
        ("@self", "may nest 16 deep"),
        ("@/dev/zero", "name the files"),
    ],
)
def test_refusals(steps, hipwright, tmp_path, line, message):
    (tmp_path / "self").write_text("@self @self")
    assert message in hipwright("cc", *shlex.split(line), status=2).stderr
    assert (tmp_path / "a.cu").read_text() == "int a;\n"


def test_an_unknown_device(steps, hipwright):
    environment = os.environ | {"HIPWRIGHT_DEVICE": "wave16"}
    assert "not 'wave16'" in hipwright("cc", "a.cu", env=environment, status=2).stderr


def test_under_the_name_nvcc(tmp_path):
    (tmp_path / "nvcc").symlink_to(PROGRAM)
    assert re.search(r"release 13\.\d, V13\.\d+\.\d+\n", run([tmp_path / "nvcc", "--version"]))


def test_every_option_of_nvcc_is_in_the_table():
    nvcc = shutil.which("nvcc") or pytest.skip("no nvcc")
    listed = re.findall(r"^--([\w-]+)( [^ (])?.*\(-([\w-]+)\)", run([nvcc, "--help"]), re.M)
    table = (ROOT / "flags/options.def").read_text()
    rows = re.findall(r'^OPTION\("(.*?)", "(.*?)", (\w+)', table, re.M)
    ours = {(name, short, form != "NOTHING") for name, short, form in rows}
    # nvcc's help shows no value for these, but they take one.
    ours |= {("dependency-output", "MF", False), ("qpp-config", "qpp-config", False)}
    assert len(listed) > 100
    assert {(name, short, bool(value)) for name, value, short in listed} <= ours


def test_findings_have_absolute_paths_if_the_source_has(hipwright, tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "a.h").write_text("#include <nvml.h>\n")
    (tmp_path / "a.cu").write_text("#include <a.h>\n")
    line = ["cc", "-c", tmp_path / "a.cu", "-I", tmp_path]
    assert f"{tmp_path}/a.h:1:" in hipwright(*line, cwd=tmp_path / "build", status=1).stderr


def test_check_too_refuses_what_is_no_gpus_name(hipwright, tmp_path, monkeypatch):
    hipcc()
    monkeypatch.setenv("HIPWRIGHT_ARCH", "gfx90a$x")
    (tmp_path / "a.cu").write_text("")
    assert "not the name of a GPU" in hipwright("check", "a.cu", "--compile", status=2).stderr
