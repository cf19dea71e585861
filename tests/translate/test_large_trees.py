"""A large tree is ported in parts, and a rerun is skipped. Neither may change any result."""

import os
import re
import shutil

import pytest
from toolchain import hipcc
from trees import make

FILLER = "// " + "x" * 60 + "\n"
SPELLINGS = [
    '#include "{}"',
    '/* # */ # /* a\n b */ include \\\n "{}" // "other.h"',
    '#define NAME "{}"\n#include NAME // not "other.h"',
    '#inc\\\nlude "{}"',
    '// # /*\n#import "{}"',
]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_parts_give_what_the_whole_does(hipwright, tmp_path):
    """A header's `umin` is CUDA's only because of the .cu that includes it, megabytes away."""
    for folder in ("src/a", "src/m", "src/z", "beside"):
        (tmp_path / folder).mkdir(parents=True)
    for i, spelling in enumerate(SPELLINGS):
        (tmp_path / f"src/a/{i}.h").write_text("int least = umin(1, 2);\n")
        (tmp_path / f"src/z/{i}.cu").write_text(spelling.format(f"../a/{i}.h") + "\n")
    for i in range(10):
        (tmp_path / f"src/m/{i}.cu").write_text(FILLER * 16000 + "void f() { nvmlInit(); }\n")
    (tmp_path / "src/a/far.h").write_text("int most = umax(1, 2);\n")
    (tmp_path / "beside/near.h").write_text('#include "../src/a/far.h"\n')
    (tmp_path / "beside/unused.h").write_text("cudaError_t e;\n")
    (tmp_path / "src/z/far.cu").write_text(
        '#include "../../beside/near.h"\n// #include "../../beside/unused.h"\n#include <nvml.h>\n'
    )
    parts = hipwright("translate", "src", "-o", "one", "-j4", status=1)
    (tmp_path / "map.json").write_text('{"custom_map": {"absent": "name"}}')  # keeps it whole
    whole = hipwright("translate", "src", "-o", "two", "-j1", "--map=map.json", status=1)
    assert parts.stderr == whole.stderr
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    for name in ["far", *range(len(SPELLINGS))]:
        assert "hw_um" in (tmp_path / f"one/a/{name}.h").read_text()


@pytest.fixture
def ported(hipwright, tmp_path, monkeypatch):
    monkeypatch.setenv("HIPWRIGHT_CACHE", str(tmp_path / "cache"))
    (tmp_path / "src/deep/empty").mkdir(parents=True)
    (tmp_path / "inc").mkdir()
    for i in range(70):
        (tmp_path / f"src/deep/{i}.cu").write_text('#include "../../later.h"\ncudaError_t a;\n')
    (tmp_path / "src/bad.cu").write_text("#include <nvml.h>\n#include <own.h>\n")
    (tmp_path / "src/run.sh").write_text("true\n")

    def translate(*options, to="out"):
        return hipwright("translate", "src", "-I", "inc", "-o", to, *options, status=1).stderr

    translate()
    return translate


def test_a_skipped_run_says_the_same_and_reads_no_source(ported, tmp_path):
    (stamps,) = (tmp_path / "cache").rglob("*.stamps")
    before = stamps.stat().st_ino
    skipped = ported()
    assert stamps.stat().st_ino == before, "a whole run would have replaced the stamps"
    stamps.write_bytes(stamps.read_bytes()[:-40])
    assert ported() == skipped
    assert "HW1002" in skipped and "up to date" in skipped
    assert stamps.stat().st_ino != before


def edit_unnoticeably(path):
    status = path.stat()
    path.write_text(path.read_text().replace(" a;", " b;"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


CHANGES = {
    "a source with its size and time": lambda top: edit_unnoticeably(top / "src/deep/1.cu"),
    "a new source": lambda top: (top / "src/deep/empty/new.cu").write_text("int n;\n"),
    "a deleted source": lambda top: (top / "src/deep/2.cu").unlink(),
    "a header that was missing": lambda top: (top / "later.h").write_text("cudaError_t l;\n"),
    "a header under -I": lambda top: (top / "inc/own.h").write_text("cudaError_t o;\n"),
    "a mode": lambda top: (top / "src/run.sh").chmod(0o755),
    "a deleted output": lambda top: (top / "out/deep/3.cu").unlink(),
    "a deleted folder": lambda top: shutil.rmtree(top / "out/deep"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_noticed(ported, tmp_path, change):
    CHANGES[change](tmp_path)
    said = ported()
    assert "written" in said or "removed" in said
    ported(to="fresh")
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh")


def test_an_edited_output_and_another_option_are_noticed(ported, tmp_path):
    assert "removed" in ported("--exclude", "run.sh")
    edit_unnoticeably(tmp_path / "out/deep/1.cu")
    for _ in range(2):
        assert "HW3001" in ported("--exclude", "run.sh")


@pytest.mark.slow
def test_the_units_of_different_parts_are_compiled_apart(hipwright, tmp_path):
    hipcc()
    make(tmp_path / "src", {"a.cu": FILLER * 700 + "wrong\n", "b.cu": FILLER * 700})
    make(tmp_path / "src", {f"{i}.h": FILLER * 16000 for i in range(5)})
    said = hipwright("check", "src", "--compile", "-j2", status=1).stderr
    assert re.findall(r"(\S+): error: the port does not compile", said) == ["src/a.cu"]


def test_a_wait_with_countless_paths_to_it_is_followed_or_refused(hipwright, tmp_path):
    """Each level calls the one below in 60 places."""
    lines = ["__device__ void f0(volatile int *flag) { while (!*flag); }"]
    for level in range(1, 9):
        lines.append(f"__device__ void f{level}(volatile int *p) {{ {f'f{level - 1}(p); ' * 60} }}")
    (tmp_path / "a.cu").write_text("\n".join(lines))
    assert "HW" not in hipwright("check", "a.cu").stderr
    lines.append(
        "__global__ void kernel(int *p) { if (threadIdx.x) f8(p); else atomicExch(p, 1); }"
    )
    (tmp_path / "a.cu").write_text("\n".join(lines))
    assert "lead too far to check for waits" in hipwright("check", "a.cu", status=1).stderr
