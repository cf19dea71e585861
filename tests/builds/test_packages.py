"""What `ninja install` and `ninja deb` give, and where CUDA's headers are looked for."""

import os
import re
import shutil
import subprocess
import zipfile

import pytest
from toolchain import ROOT, hipcc, run
from trees import CUDA, make

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def built():
    if not (ROOT / "build/share/man/man1/hipwright.1").exists():
        pytest.skip("'ninja installable' has not run")


def install(*arguments, status=0, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [ROOT / "packaging/install", *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stderr


def test_an_installation(tmp_path):
    install(DESTDIR=tmp_path / "stage", PREFIX=tmp_path / "my prefix")
    prefix = (tmp_path / f"stage{tmp_path}/my prefix").rename(tmp_path / "my prefix")
    assert os.listdir(prefix / "bin") == ["hipwright"]
    make(tmp_path, {"a.cu": CUDA})
    assert "hip" in run([prefix / "bin/hipwright", "translate", "a.cu"], cwd=tmp_path)
    assert f"{prefix}/lib/hipwright\n" in run([prefix / "bin/hipwright", "doctor"])
    assert "release" in run([prefix / "lib/hipwright/bin/nvcc", "--version"])

    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = run(["pkg-config", "--cflags", "--libs", "hipwright-kernels"], env=environment)
    shutil.copy(ROOT / "examples/train/train.c", tmp_path)
    run(f"cc train.c {flags.strip()} -lm", shell=True, cwd=tmp_path)

    page = (prefix / "share/man/man1/hipwright.1").read_text().replace("\\-", "-")
    for command in ["translate", "verify", "run", "clean", "patch"]:
        options = re.findall(r"--[a-z-]+", run([prefix / "bin/hipwright", "help", command]))
        assert options and [option for option in options if option not in page] == []

    install("--remove", PREFIX=prefix)
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == []


CMAKE = """cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(hipwright 99 QUIET)
if(hipwright_FOUND)
  message(FATAL_ERROR "too old to be taken")
endif()
find_package(hipwright 0.1 REQUIRED)
add_executable(train train.c)
target_link_libraries(train hipwright::kernels m)
add_custom_target(version ALL hipwright::hipwright --version)
"""


def test_the_cmake_package_of_a_moved_installation(tmp_path):
    shutil.which("cmake") or pytest.skip("no cmake")
    install(PREFIX=tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "my prefix")
    make(tmp_path, {"CMakeLists.txt": CMAKE})
    shutil.copy(ROOT / "examples/train/train.c", tmp_path)
    run(["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"], cwd=tmp_path)
    assert "\nhipwright 0." in run(["cmake", "--build", "build"], cwd=tmp_path)
    assert f"{prefix}/lib/libhw_runtime.so" in run(["ldd", tmp_path / "build/train"])


# Each prints what the line in $1 is completed to. zsh completes only at a terminal.
SHELLS = {
    "bash": """source "$SHARE/bash-completion/completions/hipwright"
        read -ra COMP_WORDS <<<"$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _hipwright; echo "${COMPREPLY[*]}\"""",
    "fish": """source "$SHARE/fish/vendor_completions.d/hipwright.fish"
        complete -C $argv[2] | cut -f1""",
    "zsh": """zmodload zsh/zpty; zpty shell zsh -fi
        zpty -w shell 'fpath=($SHARE/zsh/site-functions $fpath); autoload compinit; compinit -u -D'
        zpty -w shell 'hipwright() { print -r "<<$@[-1]>>"; exit }'
        zpty -w shell "$1"$'\\t'
        zpty -r shell said '*<<[-a-z0-9]*>>*'; said=${said##*<<}; print -r -- ${said%%>>*}""",
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("ver", "verify"),
        ("verify run --sha", "--shard"),
        ("translate --warp n", "native"),
        ("run --device wave6", "wave64"),
        ("patch sa", "save"),
        ("patch save hip --excl", "--exclude"),
        ("help tr", "translate"),
    ],
)
def test_completion(tmp_path, shell, line, word):
    shutil.which(shell) or pytest.skip(f"no {shell}")
    variables = {"SHARE": str(ROOT / "build/share"), "HOME": str(tmp_path), "TERM": "dumb"}
    command = [shell, "-c", SHELLS[shell], shell, f"hipwright {line}"]
    assert run(command, env=os.environ | variables, cwd=tmp_path, timeout=60).split() == [word]


def test_other_tools_names_are_taken_only_on_request(tmp_path):
    make(tmp_path, {"bin/nvcc": "NVIDIA's"})
    assert "another tool's" in install(PREFIX=tmp_path, ALIASES="all", status=2)
    assert "takes 'all' or some of" in install(PREFIX=tmp_path, ALIASES="gcc", status=2)
    install(PREFIX=tmp_path, ALIASES="hipify-perl")
    assert sorted(os.listdir(tmp_path / "bin")) == ["hipify-perl", "hipwright", "nvcc"]
    install("--remove", PREFIX=tmp_path)
    assert os.listdir(tmp_path / "bin") == ["nvcc"]
    assert (tmp_path / "bin/nvcc").read_text() == "NVIDIA's"


def test_the_debian_package(tmp_path):
    shutil.which("dpkg-shlibdeps") or pytest.skip("no dpkg-shlibdeps")
    run([ROOT / "packaging/make-deb", tmp_path])
    (package,) = tmp_path.glob("hipwright_*.deb")
    assert re.search(r"libclang1-\d+.*, lld-\d+", run(["dpkg-deb", "-f", package, "Depends"]))
    run(["dpkg-deb", "-x", package, tmp_path])
    assert os.listdir(tmp_path / "usr/bin") == ["hipwright"]
    assert re.search(r"found +runtime", run([tmp_path / "usr/bin/hipwright", "doctor"]))


def test_fetching_cudas_headers(tmp_path):
    """pip is given packages of the same names, with one file in each."""
    script = ROOT / "packaging/fetch-cuda-headers"
    pinned = re.findall(r"(nvidia-[\w-]+)==([\d.]+\d)[ )\n]", script.read_text())
    for name, version in pinned:
        stem = f"{name.replace('-', '_')}-{version}"
        with zipfile.ZipFile(tmp_path / f"{stem}-py3-none-any.whl", "w") as wheel:
            metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
            wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
            is_nvvm = name == "nvidia-nvvm"
            path = "nvvm/libdevice/libdevice.10.bc" if is_nvvm else f"include/{name}.h"
            wheel.writestr(f"nvidia/cu13/{path}", "")
    variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path, "XDG_DATA_HOME": tmp_path}
    run([script], env=os.environ | variables)
    folder = tmp_path / "hipwright/cuda"
    assert len(os.listdir(folder / "include")) == len(pinned) - 1 > 3

    def report(cuda):
        return run([ROOT / "build/bin/hipwright", "doctor"], env=os.environ | {"CUDA_PATH": cuda})

    assert re.search(rf"found +CUDA +{folder}\n", report(folder))
    assert os.access(re.search(r"missing +CUDA +run (\S+),", report(tmp_path))[1], os.X_OK)


def test_an_installation_can_fetch_rocm(tmp_path):
    """The script takes the fetched ROCm for current only if it has all the files that made it."""
    fetched = hipcc().parents[1]
    if not (fetched / "hipwright-fetched").exists():
        pytest.skip("another ROCm is in use")
    install(PREFIX=tmp_path)
    mark = (fetched / "hipwright-fetched").read_text()
    make(tmp_path, {"data/hipwright/rocm/hipwright-fetched": mark})
    variables = {"XDG_DATA_HOME": tmp_path / "data", "DEBIAN_MIRROR": f"file:{tmp_path}/none"}
    assert run([tmp_path / "lib/hipwright/fetch-rocm"], env=os.environ | variables) == ""


def test_embedded_files_survive_link_time_optimisation(tmp_path):
    """Several distributions put -flto into CFLAGS."""
    flags = run(["pkg-config", "--cflags", "glib-2.0", "jansson"]).split()
    flags += ["-D_GNU_SOURCE", "-I.", "-Ibuild/gen", "-O0", "-flto", "-flto-partition=max"]
    library = tmp_path / "page.so"
    run(["gcc", *flags, "-fPIC", "-shared", "reports/html.c", "-o", library], cwd=ROOT)
    missing = run(["nm", "--undefined-only", library])
    assert "g_checksum_new" in missing and "hw_page_s" not in missing
