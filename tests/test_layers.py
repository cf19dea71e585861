"""The check of the layers finds each kind of fault, and Ninja finds new sources."""

import shutil
import subprocess
import sys

import pytest
from toolchain import ROOT
from trees import make

SOUND = {
    "base/low.h": "",
    "port/middle.h": '#include "base/low.h"\n// printf("x") and fork() in a comment\n',
    "hipify/one/a.h": '#include "hipify/two/b.h"\nchar *text = "stderr";\n',
    "hipify/two/b.h": "",
    "cleaner/writer.c": "void f(void) { mkdir(path, 0777); }\n",
    "emulator/runtime/print.c": "void f(void) { puts(text); }\n",
}


def check(root):
    command = [sys.executable, "-B", ROOT / "tools/layers.py", root]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_project_and_a_sound_tree_pass(tmp_path):
    make(tmp_path, SOUND)
    for root in (ROOT, tmp_path):
        result = check(root)
        assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "name, text, complaint",
    [
        ("base/up.c", '#include "port/middle.h"', "port/ is not below base/"),
        ("emulator/beside.c", '#include "../port/middle.h"', "port/ is not below emulator/"),
        ("kernels/tied.c", '#include "base/low.h"', "base/ is not below kernels/"),
        ("hipify/two/back.c", '#include "hipify/one/a.h"', "each other: hipify/one, hipify/two"),
        ("port/loud.c", 'void f(void) { fputs("x", stderr); }', "prints with stderr"),
        ("nvcc/busy.c", "void f(void) { g_spawn_sync(0); }", "starts or ends a process"),
        ("port/rash.c", "int f(void) { return open(p, O_CREAT); }", "changes a file"),
        ("base/angled.c", "#include <port/middle.h>", "port/ is not below base/"),
        ("port/plain.c", 'FILE *f(void) { return fopen(p, "we"); }', "changes a file"),
        ("port/raw.c", "void f(void) { write(STDERR_FILENO, p, 1); }", "prints"),
        ("port/glib.c", 'void f(void) { g_warning("x"); }', "prints with g_warning"),
    ],
)
def test_a_fault_is_named(tmp_path, name, text, complaint):
    make(tmp_path, SOUND | {name: text})
    result = check(tmp_path)
    assert result.returncode == 1 and complaint in result.stderr


def test_ninja_notices_sources_that_come_and_go(tmp_path):
    leave_out = shutil.ignore_patterns(".*", "build", "cases", "docs")
    shutil.copytree(ROOT, tmp_path, ignore=leave_out, dirs_exist_ok=True)

    def members():
        subprocess.run(["ninja", "build.ninja"], cwd=tmp_path, check=True, capture_output=True)
        query = ["ninja", "-t", "query", "build/lib/libport.a"]
        return subprocess.check_output(query, cwd=tmp_path, text=True)

    before = members()
    make(tmp_path, {"port/inner/new.c": ""})
    assert "port/inner/new.o" in members()
    shutil.rmtree(tmp_path / "port/inner")
    assert members() == before
