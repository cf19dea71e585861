"""hipwright under the names of hipify-perl, hipify-clang and hipify_cli.py."""

import fcntl
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import PROGRAM
from trees import CUDA, HIP, make, read, stamps

MAPPING = "hipify_output_dict_dump.txt"
SHUFFLE = "__device__ int f(int x) { return __shfl_sync(~0u, x, 0); }\n"
STREAM = "auto s = at::cuda::getCurrentCUDAStream();\n"


def tool(name):
    @pytest.fixture
    def fixture(tmp_path):
        def run(*args, status=0, **options):
            result = subprocess.run(
                [name, *map(str, args)],
                executable=PROGRAM,
                cwd=tmp_path,
                capture_output=True,
                text=True,
                **options,
            )
            assert result.returncode == status, result.stdout + result.stderr
            return result

        return run

    return fixture


perl, clang, cli = tool("hipify-perl"), tool("hipify-clang"), tool("hipify_cli.py")


def test_perl_writes_to_a_stream_or_a_file(perl, tmp_path):
    make(tmp_path, {"a.h": CUDA, "b.hip": CUDA + "\n"})
    result = perl("a.h", "b.hip", "-experimental", "--cuda-kernel-execution-syntax")
    assert (result.stdout, result.stderr) == (HIP + HIP + "\n", "")
    for flags in (["-o=x"], ["--o", "x"], ["-o", "x"]):
        make(tmp_path, {"x": "old"})
        assert not perl(*flags, "a.h").stdout and read(tmp_path)["x"] == HIP
    assert perl("-o=/dev/stdout", "a.h").stdout == HIP
    assert len(read(tmp_path, bookkeeping=True)) == 3


def test_a_link_or_a_stream_that_is_named_as_the_output_is_not_replaced(tmp_path):
    make(tmp_path, {"a.h": CUDA, "log": "earlier\n"})
    (tmp_path / "hipify-perl").symlink_to(PROGRAM)
    (tmp_path / "broken").symlink_to("gone/x")
    (tmp_path / "stream").symlink_to("/proc/self/fd/1")

    def status(rest):
        return subprocess.run(f"./hipify-perl a.h {rest}", shell=True, cwd=tmp_path).returncode

    assert status("-o=broken") == 2 and (tmp_path / "broken").is_symlink()
    assert status("-o=stream >&-") == 2 and (tmp_path / "stream").is_symlink()
    assert status("-o=/dev/fd/3 3>>log") == 0
    assert (tmp_path / "log").read_text() == "earlier\n" + HIP


def test_perl_in_place_loses_nothing(perl, tmp_path):
    make(tmp_path, {"a b.h": CUDA, "plain.h": "int x;"})
    (tmp_path / "a b.h").chmod(0o640)
    perl("-inplace", "a b.h", "plain.h")
    expected = {"a b.h": HIP, "a b.h.prehip": CUDA, "plain.h": "int x;", "plain.h.prehip": "int x;"}
    assert read(tmp_path, bookkeeping=True) == expected
    assert (tmp_path / "a b.h").stat().st_mode & 0o777 == 0o640
    before = stamps(tmp_path)
    assert not perl("-inplace", "a b.h", "plain.h").stderr and stamps(tmp_path) == before
    for number in (1, 2):
        make(tmp_path, {"a b.h": f"edit {number}"})
        assert f"a b.h.~{number}~" in perl("-inplace", "a b.h").stderr
    assert read(tmp_path) == expected | {"a b.h.~1~": "edit 1", "a b.h.~2~": "edit 2"}


def test_perl_examines(perl, tmp_path):
    files = {"a.h": "#include <cuda.h>\n" + CUDA * 2, "b.h": CUDA + "int cudaMalloc;\n"}
    make(tmp_path, files)
    result = perl("-examine", "-inplace", "a.h", "b.h")
    _, first, second, total = result.stderr.split("[HIPIFY] info: file ")
    assert first.startswith("'a.h' statistics:\n  CONVERTED refs count: 3\n")
    assert "  cuda.h => hip/hip_runtime.h: 1\n  cudaFree => hipFree: 2\n" in first
    assert "cudaMalloc" not in second and "TOTAL lines of code: 2" in second
    assert total.startswith("'GLOBAL'") and "cudaFree => hipFree: 3" in total
    assert not result.stdout and read(tmp_path) == files


def test_perl_excludes(perl, tmp_path):
    make(tmp_path, {"a.h": CUDA, "d/b.h": "b", "d/e/c.h": "c"})
    result = perl("-exclude-dirs=d,none", "-exclude-files=a.h", "a.h", "d/b.h", "d/e/c.h")
    assert result.stdout == "c" and result.stderr.count("is excluded") == 2


def test_only_what_could_give_wrong_answers_fails_a_build(perl, tmp_path):
    mixed = "#ifdef __HIPCC__\n#define WARP_SIZE 64\n#endif\n" + SHUFFLE
    make(tmp_path, {"a.h": "cudaOccupancyMaxActiveClusters(a);", "b.cu": mixed})
    assert "warning: 'cudaOccupancyMaxActiveClusters' has no" in perl("a.h").stderr
    assert not perl("-quiet-warnings", "a.h").stderr
    assert not perl("-whitelist=x,cudaOccupancyMaxActiveClusters", "a.h").stderr
    assert "HW1016" in perl("-quiet-warnings", "b.cu", status=1).stderr
    assert "return hw_native_shfl_sync" in perl("-warp=native", "b.cu").stdout


@pytest.mark.parametrize("flag", ["-roc", "-hip-kernel-execution-syntax"])
def test_a_flag_that_is_not_honoured_is_named(perl, clang, tmp_path, flag):
    make(tmp_path, {"a.h": CUDA})
    for run in (perl, clang):
        assert f"{flag} is not honoured" in run(flag, "a.h").stderr


def test_a_bad_file_does_not_stop_the_others(perl, tmp_path):
    make(tmp_path, {"d/a.h": CUDA})
    result = perl("none.h", "d", "d/a.h", status=2)
    assert result.stdout == HIP and "none.h" in result.stderr and "is a folder" in result.stderr


@pytest.mark.parametrize(
    ("flags", "written"),
    [
        ("s/a.h", {"s/a.h.hip": HIP}),
        ("s/a.h -o x.cpp", {"x.cpp": HIP}),
        ("--o-dir=out s/a.h b.h", {"out/a.h.hip": HIP, "out/b.h.hip": HIP}),
        ("-o-dir out -o x b.h", {"out/x": HIP}),
        ("-inplace -no-backup -amap b.h", {"b.h": HIP}),
        ("-inplace=false b.h", {"b.h.hip": HIP}),
        ("-no-output b.h", {}),
    ],
)
def test_clang_outputs(clang, tmp_path, flags, written):
    files = {"s/a.h": CUDA, "b.h": CUDA}
    make(tmp_path, files)
    assert not clang(*flags.split()).stderr
    assert read(tmp_path, bookkeeping=True) == files | written


def test_clang_names_what_has_no_effect_and_uses_the_rest(clang, tmp_path):
    text = "#include <own.h>\nint a = __CUDA_ARCH__; cudaFree(p);"
    make(tmp_path, {"a.h": text, "inc/own.h": "void cudaFree(void *);"})
    for flags in ("-cuda-gpu-arch=sm_70 -I=inc --", "-- -I inc --cuda-gpu-arch=sm_70"):
        result = clang("a.h", "-DX=1", "--cuda-path=/none", *flags.split(), "-std=c++17")
        assert result.stderr.endswith("no effect: -DX=1 -cuda-path -std=c++17\n")
        assert read(tmp_path)["a.h.hip"].endswith("700 /* __CUDA_ARCH__ */; cudaFree(p);")


def test_clang_reads_a_compilation_database(clang, tmp_path):
    own = "#include <own.h>\ncudaFree(p);"
    entries = [
        {"directory": str(tmp_path), "file": "a.cpp", "command": "nvcc -I'my inc' -c a.cpp"},
        {"directory": str(tmp_path), "file": "b.h", "arguments": ["nvcc", "b.h"]},
    ]
    make(tmp_path, {"a.cpp": own, "b.h": CUDA, "my inc/own.h": "void cudaFree(void *);"})
    make(tmp_path, {"build/compile_commands.json": json.dumps(entries)})
    clang("-p", "build", "-o-dir=out", "-print-stats-csv")
    found = read(tmp_path / "out")
    assert (found["a.cpp.hip"], found["b.h.hip"]) == (own, HIP)
    assert "CONVERTED refs count;1\n" in found["sum_stat.csv"]
    make(tmp_path, {"build/compile_commands.json": '[{"file": 1}]'})
    assert "entry 1 needs" in clang("-p=build", status=2).stderr


OWN = {"s/a.cpp": "#include <own.h>\ncudaFree(p);", "far é/inc/own.h": "void cudaFree(void *);"}


@pytest.mark.parametrize(
    "flags",
    [
        "--options-file sub/includes.rsp",
        "-optf=sub/includes.rsp",
        "@sub/includes.rsp",
        "'--include-path=../far é/inc'",
        "-I 'none,../far é/inc'",
        "",
    ],
)
def test_a_database_names_include_folders_in_nvccs_ways(clang, tmp_path, flags):
    build = tmp_path / "p/build"
    entry = {"directory": str(build), "file": "../s/a.cpp", "command": f"nvcc {flags} -c a.cpp"}
    make(tmp_path / "p", OWN)
    make(build, {"sub/includes.rsp": '@sub/includes.rsp @gone\r\n-I"../far é/inc"\r\n'})
    text = json.dumps([entry], indent=1, ensure_ascii=False).replace("\n", "\r\n")
    make(build, {"compile_commands.json": "\ufeff" + text})
    said = clang("-p", build, "-o=port").stderr
    assert (read(tmp_path)["port"] == OWN["s/a.cpp"]) == bool(flags)
    assert ("gone cannot be read" in said) == ("rsp" in flags)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "latin-1", "gbk"])
def test_json_in_another_encoding_is_named_as_such(clang, cli, tmp_path, encoding):
    make(tmp_path, {"x.json": '{"é": 1}'.encode(encoding)})
    for result in (clang("-p=x.json", status=2), cli("--config-json=x.json", status=2)):
        assert "x.json" in result.stderr and "save it as UTF-8" in result.stderr


@pytest.mark.parametrize(
    "flags", ["-cuda-gpu-arch=sm_90a", "-- --cuda-gpu-arch=sm_90a", "-- --offload-arch=sm_90"]
)
def test_clang_takes_each_spelling_of_an_architecture(clang, tmp_path, flags):
    make(tmp_path, {"a.h": "int a = __CUDA_ARCH__;"})
    assert not clang("a.h", *flags.split()).stderr and "900" in read(tmp_path)["a.h.hip"]


def test_runs_that_write_one_file_take_turns(tmp_path):
    make(tmp_path, {"a.h": CUDA})
    command = ["hipify-perl", "-o=port", "a.h"]
    lock = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    run = subprocess.Popen(command, executable=PROGRAM, cwd=tmp_path)
    while run.poll() is None and f" {run.pid} " not in Path("/proc/locks").read_text():
        time.sleep(0.01)
    waited = os.listdir(tmp_path) == ["a.h"]
    os.close(lock)
    assert run.wait() == 0 and waited and read(tmp_path)["port"] == HIP


@pytest.mark.parametrize(
    ("which", "flags", "message"),
    [
        ("perl", "-fast a.h", "-fast is not an option"),
        ("perl", "-o=x a.h d/a.h", "-o takes the port of one file"),
        ("perl", "-o= a.h", "-o needs a value"),
        ("clang", "-o-dir= a.h", "-o-dir needs a value"),
        ("cli", "-xyz", "-x is not an option"),
        ("clang", "", "name the files"),
        ("clang", "-perl", "-perl is not supported"),
        ("clang", "-inplace -o x a.h", "-inplace cannot go with"),
        ("clang", "-inplace=maybe a.h", "true or false"),
        ("clang", "-o-dir=x a.h d/a.h", "two ports"),
        ("clang", "a.h -o", "-o needs a value"),
        ("cli", "", "give --project-directory"),
        ("cli", "--project-directory none", "is not a folder"),
        ("cli", "--project-directory . --fast", "--fast is not an option"),
        ("cli", "--project-directory . --v1 --custom-map-json none", "none"),
        ("cli", "--config-json a.h", "a.h:1:"),
    ],
)
def test_wrong_usage(request, tmp_path, which, flags, message):
    files = {"a.h": CUDA, "d/a.h": CUDA}
    make(tmp_path, files)
    assert message in request.getfixturevalue(which)(*flags.split(), status=2).stderr
    assert read(tmp_path, bookkeeping=True) == files


PROJECT = {
    "a.cpp": "#include <h.h>\n" + STREAM,
    "inc/h.h": CUDA,
    "skip/b.h": CUDA,
    "build/c.h": CUDA,
    "d.h": "OLD",
}


def test_cli_as_cmake_calls_it(cli, hipwright, tmp_path):
    make(tmp_path / "p", PROJECT)
    make(tmp_path, {"map.json": '{"custom_map": {"OLD": "NEW"}}'})
    project = tmp_path / "p"
    cli(
        *["--project-directory", project, "--output-directory", project, "--v1"],
        *["--header-include-dirs", "[inc]", "--ignores", f"[{project}/skip/*;*/none/*]"],
        *["--dump-dict-file", "dump.txt", "--custom-map-json", "map.json"],
    )
    found = read(project)
    assert set(found) - set(PROJECT) == {"a_hip.cpp", "inc/h_hip.h", "d_hip.h", MAPPING}
    assert "<h_hip.h>" in found["a_hip.cpp"] and found["d_hip.h"].endswith("NEW")
    dump = json.loads((tmp_path / "dump.txt").read_text())
    assert dump[f"{project}/a.cpp"]["hipified_path"] == f"{project}/a_hip.cpp"
    hipwright("clean", "p")
    assert read(project, bookkeeping=True) == PROJECT


def test_cli_copies_the_project_to_its_output(cli, tmp_path):
    make(tmp_path / "p", PROJECT)
    cli("--project-directory=p", "--output-directory=out", "--ignores=[*/skip/*]", "--v2")
    found = read(tmp_path / "out")
    assert found.items() >= PROJECT.items() and STREAM in found["a_hip.cpp"]
    assert set(found) - set(PROJECT) == {"a_hip.cpp", "inc/h_hip.h", MAPPING}
    dump = json.loads((tmp_path / MAPPING).read_text())
    for folder in ("p", "out"):
        assert dump[f"{tmp_path}/{folder}/a.cpp"]["hipified_path"] == f"{tmp_path}/out/a_hip.cpp"


def test_cli_lists_sources_as_they_were_named(cli, tmp_path):
    make(tmp_path, {"p/a.h": CUDA})
    (tmp_path / "link").symlink_to("p")
    cli("--project-directory", tmp_path / "link", "--v1")
    dump = json.loads((tmp_path / MAPPING).read_text())
    assert dump[f"{tmp_path}/link/a.h"]["hipified_path"] == f"{tmp_path}/p/a_hip.h"


def test_cli_config_file(cli, hipwright, tmp_path):
    make(tmp_path / "p", PROJECT)
    config = {
        "project_directory": "../p",
        "header_include_dirs": ["inc"],
        "extra_files": ["a.cpp", "build/c.h"],
        "hipify_extra_files_only": True,
        "ignores": None,
        "colour": 1,
    }
    make(tmp_path, {"etc/c.json": json.dumps(config)})
    result = cli("--config-json", "etc/c.json", "--ignores", "*", "--v1")
    assert "replaces --ignores" in result.stderr and '"colour" is not a setting' in result.stderr
    ports = {"a_hip.cpp", "inc/h_hip.h", "build/c_hip.h", MAPPING}
    assert set(read(tmp_path / "p")) - set(PROJECT) == ports
    assert "4 up to date" in hipwright("translate", "--config-json", "etc/c.json", "--v1").stderr


def test_cli_lists_files(cli, tmp_path):
    make(tmp_path, PROJECT)
    result = cli("--project-directory", ".", "--includes", "*.h", "--list-files-only", "--v1")
    assert result.stdout.split() == ["./d.h", "./inc/h.h", "./skip/b.h"]
    assert read(tmp_path, bookkeeping=True) == PROJECT


@pytest.mark.parametrize("version", ["1.0.0", "2.0.0"])
def test_cli_follows_the_installed_pytorch(cli, hipwright, tmp_path, version):
    make(
        tmp_path,
        {"a.h": STREAM + "OLD", "custom_hipify_mappings.json": '{"custom_map": {"OLD": "NEW"}}'},
    )
    modules = {
        "__init__.py": "raise SystemExit",
        "utils/hipify/version.py": f"__version__ = '{version}'",
    }
    make(tmp_path / "site/torch", modules)
    environment = {"PYTHONPATH": "site", "PATH": str(Path(sys.executable).parent)}
    cli("--project-directory", ".", env=os.environ | environment)
    text = read(tmp_path)["a_hip.h"]
    assert (STREAM in text) == (version == "2.0.0") and text.endswith("NEW")
    hipwright("clean", ".")
    assert MAPPING not in read(tmp_path)
