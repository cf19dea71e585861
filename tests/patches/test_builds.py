"""--depfile, the CMake package, and the examples that use them."""

import os
import re
import shutil
import subprocess
import time

import pytest
import trees
from toolchain import ROOT, default_gpu, hipcc

PROGRAM = ROOT / "build/bin/hipwright"


def needs(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"no {tool}")


def build(folder, *command, fails=False, **variables):
    """Returns what was printed. Afterwards the clock has passed every time that the build gave."""
    needs(command[0])
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    result = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=os.environ | {"PATH": path} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert (result.returncode != 0) == fails, result.stdout
    time.sleep(0.02)
    return result.stdout


BUILD_FILES = {
    "make": ("Makefile", "hip.d:\n\t{} && echo PORTED\n-include hip.d\n"),
    "ninja": (
        "build.ninja",
        "rule r\n  command = {} && echo PORTED\n  depfile = hip.d\n"
        "  description = r\nbuild hip.d: r\n",
    ),
}
ODD_NAMES = ["a b.cu", "c#d.cu", "e$f.cu", "g:h.cu", "i%j.cu", "k (1).cu", "é[x].cu", "d r/~.h"]


@pytest.mark.parametrize("tool", BUILD_FILES)
def test_a_build_notices_each_dependency_and_then_rests(project, tool):
    name, text = BUILD_FILES[tool]
    settings = (
        '{"sources": ["src"], "output": "hip", "patches": "patches", "include_dirs": ["inc"]}'
    )
    project.write(
        {name: text.format("@" * (tool == "make") + "hipwright translate --depfile hip.d")}
    )
    project.write({f"src/{name}": trees.CUDA for name in [*ODD_NAMES, "x=y;'z.cu"]})
    project.write(
        {"src/main.cu": '#include "far.h"\n', "inc/far.h": "", "hipwright.json": settings}
    )
    (project.root / "src/empty").mkdir()
    (project.root / "src/dangling").symlink_to("nowhere")

    def ports_once():
        return ["PORTED" in build(project.root, tool) for _ in range(2)] == [True, False]

    assert "x=y;'z.cu cannot be named in a depfile" in build(project.root, tool)
    project.write({"hip/main.cu": project.text("hip/main.cu") + "// edit\n"})
    project.save()
    assert ports_once()
    touched = ["inc/far.h", "hipwright.json", "patches/series", "patches/0001-edit.patch"]
    for name in touched + [f"src/{name}" for name in ODD_NAMES]:
        (project.root / name).touch()
        assert ports_once(), name
    for name in ("src/empty/new.cu", "src/far.h"):
        project.write({name: trees.CUDA})
        assert ports_once(), name
    (project.root / "src/a b.cu").unlink()
    assert ports_once()
    shutil.rmtree(project.root / "hip")
    assert ports_once()
    project.write({"src/main.cu": "#include <nvml.h>\n"})
    for _ in range(2):
        assert "error" in build(project.root, tool, fails=True)


def test_a_depfile_among_the_sources_and_over_another_file(project):
    project.write({"a.cu": trees.CUDA, "notes": "mine: all\n"})
    project.write({"Makefile": "deps:\n\t@hipwright translate . -o hip --depfile deps\n"})
    project.write({"Makefile": project.text("Makefile") + "-include deps\n"})
    build(project.root, "make")
    (project.root / "a.cu").touch()
    assert ["ported" in build(project.root, "make") for _ in range(2)] == [True, False]
    assert not (project.root / "hip/deps").exists()
    for name in ("a.cu", "notes"):
        said = project.hipwright("translate", "a.cu", "-o", "x", "--depfile", name, status=2)
        assert "not a depfile" in said
    assert project.text("notes") == "mine: all\n"


def test_a_depfile_never_takes_the_place_of_a_pipe_or_device(project):
    project.write({"src/a.cu": trees.CUDA})
    os.mkfifo(project.root / "pipe")
    assert "nor any regular file" in project.translate("--depfile=pipe", "--force", status=2)
    assert (project.root / "pipe").is_fifo()


def exercise(folder, command, program, **variables):
    """Builds, rests, follows a header in one build, and rests again."""

    def stamp():
        build(folder, *command, **variables)
        return trees.stamps(folder)[program]

    first = stamp()
    assert default_gpu().encode() in (folder / program).read_bytes()
    assert not re.search(r"(?i)port(ed|ing)|configuring", build(folder, *command, **variables))
    assert trees.stamps(folder)[program] == first
    (folder / "src/factor.h").write_text("constexpr float factor = 3.0f;\n")
    second = stamp()
    assert second != first
    (folder / "src/factor.h").touch()
    assert re.search(r"port(ed|ing)", build(folder, *command, **variables).lower())
    assert not re.search(r"(?i)port(ed|ing)|configuring", build(folder, *command, **variables))
    assert trees.stamps(folder)[program] == second


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_example(tmp_path, tool):
    folder = shutil.copytree(ROOT / "examples" / tool, tmp_path / "example")
    exercise(folder, [tool], "scale", HIPCC=str(hipcc()), ARCH=default_gpu())


@pytest.mark.slow
def test_the_cmake_example(tmp_path):
    folder = shutil.copytree(ROOT / "examples/cmake", tmp_path / "example")
    options = [
        f"-DCMAKE_CXX_COMPILER={hipcc()}",
        f"-DCMAKE_CXX_FLAGS=--offload-arch={default_gpu()}",
    ]
    build(folder, "cmake", "-B", "build", "-GNinja", f"-Dhipwright_DIR={ROOT}/cmake", *options)
    exercise(folder, ["cmake", "--build", "build"], "build/scale")


CMAKE_LISTS = """cmake_minimum_required(VERSION 3.21)
project(p LANGUAGES C)
find_package(hipwright REQUIRED)
add_executable(p src/main.c src/deep/part.c)
target_include_directories(p PRIVATE src/include)
set_source_files_properties(src/deep/part.c PROPERTIES COMPILE_DEFINITIONS PART=20)
hipwright_translate(p {} PATCHES patches OUTPUT_DIRECTORY ../hip OPTIONS --rocm 6.2)
"""


@pytest.mark.parametrize(
    "generator, folder", [("Ninja", "FOLDER src"), ("Ninja", ""), ("Unix Makefiles", "")]
)
def test_the_installed_package_with_patches_and_new_headers(project, tmp_path, generator, folder):
    needs("cmake", "make")
    shutil.copytree(ROOT / "cmake", tmp_path / "prefix/lib/cmake/hipwright")
    (tmp_path / "prefix/bin").mkdir()
    (tmp_path / "prefix/bin/hipwright").symlink_to(PROGRAM)
    (tmp_path / "a b").mkdir()
    p = project.at(tmp_path / "a b")
    main = "#include <stdio.h>\n#include <n.h>\nint part(void);\n"
    main += 'int main() { printf("%d", N + part()); }\n'
    p.write({"CMakeLists.txt": CMAKE_LISTS.format(folder), "src/main.c": main})
    p.write(
        {"src/include/n.h": "#define N 1\n", "src/deep/part.c": "int part(void) { return PART; }\n"}
    )
    build(p.root, "cmake", "-B", "build", "-G", generator, f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")

    def answer():
        build(p.root, "cmake", "--build", "build")
        return build(p.root, p.root / "build/p")

    assert answer() == "21"
    assert not re.search("Porting|Building|Configuring", build(p.root, "cmake", "--build", "build"))
    p.write({"src/include/n.h": '#include "new.h"\n', "src/include/new.h": "#define N 2\n"})
    assert answer() == "22"
    p.write({"src/include/new.h": "#define N 3\n"})
    assert answer() == "23"
    p.edit("hip/deep/part.c", "PART", "2 * PART")
    p.save()
    p.write({"src/include/n.h": "#define N 4\n"})
    (p.root / "src/include/new.h").unlink()
    assert answer() == "44"
    build(p.root, "cmake", "--build", "build")
    assert "Porting" not in build(p.root, "cmake", "--build", "build")
    p.edit("src/deep/part.c", "PART", "-PART")
    for _ in range(2):
        assert "HW5001" in build(p.root, "cmake", "--build", "build", fails=True)
