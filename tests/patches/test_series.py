"""Series and patches that other tools made, patches for the source, and the modes of a run."""

import os
import re
import subprocess

import pytest
import trees
from toolchain import ROOT, run


def adding(path, text="x", mode="100644"):
    head = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n"
    return f"{head}@@ -0,0 +1 @@\n+{text}\n\\ No newline at end of file\n"


@pytest.fixture
def upstream(project):
    """`source_patch` lists what has changed in src/ as a patch for the source, and undoes it."""

    def source_patch(*options):
        project.git("add", "-A", cwd="src")
        project.write({"s.patch": project.git("diff", "--cached", *options, cwd="src")})
        project.git("reset", "-q", "--hard", cwd="src")
        project.patch("add", "s.patch", "--source")

    project.write(
        {"src/k/a.cu": '#include "../h.h"\n' + project.kernel("a"), "src/h.h": "int h;\n"}
    )
    project.write({"src/old.cu": project.kernel("old"), "src/Makefile": "all:\n"})
    project.git("init", "-q", cwd="src")
    project.commit("src")
    project.source_patch = source_patch
    return project


def test_source_patches_are_translated_and_leave_the_source_alone(upstream):
    upstream.edit("src/k/a.cu", "a[3] = 3", "cudaDeviceReset()")
    upstream.write({"src/h.h": '#include "k/../new.h"\n', "src/new.h": trees.CUDA})
    upstream.write({"src/Makefile": "hip:\n"})
    upstream.git("mv", "old.cu", "moved.cu", cwd="src")
    upstream.hipwright("translate", "src", "-o", "expected")
    upstream.source_patch()
    upstream.translate()
    assert upstream.tree("hip") == upstream.tree("expected")
    assert upstream.git("status", "--porcelain", cwd="src") == b""
    upstream.edit("hip/k/a.cu", "hipDeviceReset()", "reset()")
    upstream.save()
    upstream.hipwright("translate", "src/k/a.cu", "-o", "one", "--patches", "patches")
    assert "reset()" in upstream.text("one/a.cu")
    assert "new.h" in upstream.text("one/hipwright_outside/up1/h.h")
    upstream.hipwright("translate", "src/k/a.cu", "src/h.h", "-o", "two", "--patches", "patches")
    assert "hipFree" in upstream.text("two/new.h")


@pytest.mark.parametrize("refreshed", [False, True])
def test_a_source_patch_while_upstream_moves(upstream, refreshed):
    upstream.edit("src/k/a.cu", "a[8] = 8", "a[8] = 800")
    upstream.source_patch()
    if refreshed:
        upstream.patch("refresh", "src")
    upstream.edit("src/k/a.cu", "a[0] = 0;", "a[0] = 0;\n    more();")
    (upstream.root / "src/k/a.cu").rename(upstream.root / "src/a.cu")
    assert "HW5003" in upstream.translate()
    (upstream.root / "src/a.cu").rename(upstream.root / "src/k/a.cu")
    upstream.edit("src/k/a.cu", "a[9] = 9", "a[9] = 90")
    assert ("HW5004" in upstream.translate()) != refreshed
    assert "a[8] = 800;\n    a[9] = 90;" in upstream.text("hip/k/a.cu")
    upstream.edit("src/k/a.cu", "a[8] = 8", "a[8] = 800")
    assert "HW5002" in upstream.translate()
    upstream.edit("src/k/a.cu", "a[8] = 800", "a[8] = 1")
    assert "src/k/a.cu:12:1: error: patches/0001-s.patch conflicts" in upstream.translate(status=1)
    upstream.patch("resolve", "src", status=1)
    upstream.conflict_files()[0].write_text(trees.CUDA)
    upstream.patch("resolve", "src")
    upstream.translate()
    assert trees.HIP in upstream.text("hip/k/a.cu")


@pytest.mark.parametrize("options", [["-U0"], ["-U1"], ["-C", "-C"]])
def test_insertions_are_made_once(upstream, options):
    upstream.write({"src/copy.cu": upstream.kernel("old")})
    upstream.edit("src/old.cu", "old[5] = 5;", "old[5] = 5;\n    middle();")
    upstream.write({"src/old.cu": "// top\n" + upstream.text("src/old.cu") + "// end\n"})
    wanted = upstream.text("src/old.cu")
    upstream.hipwright("translate", "src", "-o", "expected")
    upstream.source_patch(*options)
    upstream.translate()
    assert upstream.tree("hip") == upstream.tree("expected")
    upstream.write({"src/copy.cu": upstream.kernel("old")})
    if "-C" not in options:
        upstream.write({"src/old.cu": wanted})
    assert "HW5002" in upstream.translate()
    assert upstream.tree("hip") == upstream.tree("expected")


def test_files_as_people_save_them(patched):
    patch = patched.text("patches/0001-edit.patch")
    patched.write(
        {
            "patches/a b.patch": "\ufeff"
            + patch.replace("/a.cu", "/hip/a.cu").replace("\n", "\r\n"),
            "patches/series": "\ufeff# Ours\r\nversion 1\r\n\r\n port -p2 a b.patch",
        }
    )
    assert "0001-edit.patch is not listed" in patched.translate(output="fresh")
    assert patched.tree("fresh") == patched.tree("hip")
    patched.write({"hip/new": "x\n"})
    patched.save()
    patched.patch("refresh", "src")
    patched.translate(output="again")
    assert patched.tree("again") == patched.tree("hip")


SMALL = "--- a/@\n+++ b/@\n@@ -1,3 +1,3 @@\n // #\n-int a;\n+int b;\n int c;\n"
SAVED_AS = {
    "no final newline": lambda patch: patch[:-1],
    "CR LF and no final newline": lambda patch: patch.replace("\n", "\r\n")[:-2],
    "spaces after names": lambda patch: patch.replace(".h\n", ".h  \n"),
    "dates after names": lambda patch: patch.replace(".h\n", ".h\t2024-01-02 03:04:05 +0100\n"),
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize(("word", "encoding"), [("Größe", "latin-1"), ("释放", "gbk")])
def test_a_patch_as_an_editor_leaves_it(project, form, word, encoding):
    name, comment = os.fsdecode(f"{word} $'.h".encode(encoding)), f"// {word}\n"
    patch = SAVED_AS[form](SMALL.replace("@\n", f"{word} $'.h\n", 2).replace("#", word))
    project.write({f"src/{name}": f"{comment}int a;\nint c;\n".encode(encoding)})
    project.write({"patches/é x.patch": patch.encode(encoding)})
    assert "warning" not in project.translate()
    assert project.text(f"hip/{name}").encode("latin-1") == f"{comment}int b;\nint c;\n".encode(
        encoding
    )


@pytest.mark.parametrize("series", ["", "\n", "\ufeff", "# Ours", "\ufeff# Ours\r\n\r\n"])
def test_a_series_with_no_statement_can_be_added_to(project, series):
    project.write({"src/a.h": "", "patches/series": series, "new.diff": adding("x")})
    project.patch("add", "new.diff")
    project.translate()
    assert set(project.tree("hip")) == {"a.h", "x"}


def test_only_a_patch_that_the_series_never_mentions_is_named(patched):
    series = patched.text("patches/series") + "# port off.patch\n"
    patched.write({"patches/series": series, "patches/off.patch": "", "patches/edit.patch": ""})
    assert re.findall(r"(\S+) is not listed", patched.translate()) == ["edit.patch"]


def test_plain_diffs_with_no_series_apply_in_order(project):
    project.write({"src/list": "one\n", "a/list": "one\n", "b/list": "two\n", "c/list": "three\n"})
    project.write(
        {"c/new": "new\n", "src/empty": "", "a/empty": "", "b/empty": "", "c/empty": "x\n"}
    )
    for name, old, new in (("1.diff", "a", "b"), ("2.patch", "b", "c")):
        made = subprocess.run(["diff", "-ruN", old, new], cwd=project.root, capture_output=True)
        project.write({f"patches/{name}": made.stdout})
    project.translate()
    assert project.tree("hip") == project.tree("c")


def test_standard_output_and_part_of_the_sources(patched):
    patched.edit("hip/b.cu", "b[8] = 8", "b[8] = 800")
    patched.save()
    result = patched.run("translate", "src/a.cu", "--patches", "patches")
    assert "a[8] = 800" in result.stdout and "b.cu was passed over" in result.stderr
    assert "passed over" in patched.translate("--exclude", "b.cu", output="part")
    assert "HW5005" in patched.patch("refresh", "src", "--exclude", "b.cu", status=1)
    patched.edit("src/a.cu", "a[8] = 8", "a[8] = 9")
    assert patched.run("translate", "src/a.cu", "--patches", "patches", status=1).stdout == ""


HEAD = "--- a/a.cu\n+++ b/a.cu\n"
RENAME = "diff --git a/a.cu b/x\nrename from a.cu\nrename to "


@pytest.mark.parametrize(
    "series, patch, complaint",
    [
        ("version 2\n", "", "series:1: this version needs a newer"),
        ("p\n", "", "starts with 'version 1'"),
        ("version 1\np\n", "", "series:2: a line is"),
        ("version 1\nport ../p\n", "", "inside the folder"),
        ("version 1\nport p\nsource p\n", "", "listed twice"),
        ("version 1\nport missing\n", "", "missing"),
        ("# Ours\rversion 1\rport p\r", "", "series:1: the lines end in CR alone"),
        ("version 1\nport p\n".encode("utf-16"), "", "save it as UTF-8"),
        (None, adding("x").encode("utf-16"), "p:1: this is UTF-16"),
        (None, adding("x").replace("\n", "\r"), "p:1: the lines end in CR alone"),
        (None, HEAD + "@@ -1 +1 @@\n-a\n+b", "p:5: this line has no end"),
        (None, "", "p:1: no change"),
        (None, "words\n", "no change"),
        (None, adding("../escaped"), "leaves the folder"),
        (None, adding("x/../../escaped"), "leaves the folder"),
        (None, adding("x").replace("+++ b/x", "+++ /escaped"), "leaves the folder"),
        (None, adding("x").replace("+++ b/x", '+++ "b/\\056\\056/escaped"'), "leaves the folder"),
        (None, RENAME + "../escaped\n", "leaves the folder"),
        (None, adding(".git/config"), "leaves the folder"),
        (None, adding(trees.MANIFEST), "leaves the folder"),
        (None, adding("x", mode="160000"), "only files and links"),
        (None, HEAD + "@@ -1,2 +1,2 @@\n-a\n+b\n", "p:6: the hunk is cut short"),
        (None, HEAD + "@@ -1 +1 @@\n-a\n+b\n+c\n", "more lines than"),
        (None, "diff --git a/x b/x\nBinary files a/x and b/x differ\n", "git diff --binary"),
        (None, "diff --git a/x b/x\nGIT binary patch\nliteral 9\nA00000\n\n", "damaged"),
        (None, "diff --git a/x b/x\nGIT binary patch\nliteral 9999999999\n", "256 MiB"),
    ],
)
def test_bad_series_and_patches_are_refused(patched, series, patch, complaint):
    patched.write({"patches/series": series or "version 1\nport p\n", "patches/p": patch})
    before = patched.snapshot(".")
    assert complaint in patched.translate(status=2)
    assert patched.snapshot(".") == before


@pytest.mark.parametrize(
    "patch",
    [
        adding("link", "..", "120000"),
        adding("link", "/", "120000"),
        adding("link", "a.cu", "120000") + adding("link/file"),
    ],
)
def test_links_do_not_lead_out(patched, patch):
    patched.write({"patches/series": "version 1\nport p\n", "patches/p": patch})
    before = patched.snapshot(".")
    assert "HW5001" in patched.translate(status=1)
    assert patched.snapshot(".") == before


@pytest.mark.slow
def test_the_fuzz_target_on_its_seeds_and_findings(tmp_path):
    packages = ["glib-2.0", "jansson", "libxxhash", "libgit2", "zlib"]
    flags = [ROOT / f"build/lib/lib{name}.a" for name in ("cleaner", "base")]
    flags += run(["pkg-config", "--cflags", "--libs", *packages]).split()
    sources = [ROOT / "tests/fuzz/patch_series.c", *ROOT.glob("patches/*.c")]
    sanitizers = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    (tmp_path / "empty.c").write_text("int LLVMFuzzerTestOneInput(void) { return 0; }")
    if subprocess.run(["clang-22", *sanitizers, "empty.c"], cwd=tmp_path).returncode:
        pytest.skip("clang 22 has no libFuzzer here")
    run(["clang-22", "-D_GNU_SOURCE", f"-I{ROOT}", *sanitizers, *sources, *flags], cwd=tmp_path)
    cases = list(ROOT.glob("tests/fuzz/cases/patch_series/*"))
    assert cases
    run(["./a.out", *cases], cwd=tmp_path)


def test_patches_apply_to_the_torch_layout(upstream):
    upstream.edit("src/h.h", "int h", "cudaStream_t h")
    upstream.source_patch()
    upstream.translate("--layout", "torch")
    upstream.edit("hip/k/a.hip", "a[8] = 8", "a[8] = 800")
    upstream.save()
    upstream.edit("src/k/a.cu", "a[9] = 9", "a[9] = 90")
    upstream.translate("--layout", "torch", output="fresh")
    assert "a[8] = 800;\n    a[9] = 90;" in upstream.text("fresh/k/a.hip")
    assert "hipStream_t h" in upstream.text("fresh/h_hip.h")


def test_differences_that_diff_only_mentions_are_named(project):
    kernel = project.kernel("k")
    project.write({"src/k.cu": kernel, "src/0.bin": "\0a", "src/gone.h": "", "src/m/x": ""})
    project.write({"b/k.cu": kernel + "int n;\n", "b/0.bin": "\0b", "b/new.h": "", "b/m": "m\n"})
    for folder in ("src", "b"):
        (project.root / folder / "link").symlink_to(f"../{folder}/k.cu")
    command = ["diff", "-ru", "--no-dereference", "src", "b"]
    english = os.environ | {"LC_ALL": "C"}
    made = subprocess.run(command, cwd=project.root, env=english, capture_output=True, text=True)
    project.write({"d.diff": made.stdout})
    for said in (project.patch("add", "d.diff", "--source"), project.translate()):
        named = re.findall(r"says '(\w+ \S+)", said)
        assert named == ["Binary files", "Only in", "Symbolic links", "File src/m", "Only in"]
    assert project.text("hip/k.cu").endswith("int n;\n")


def test_a_commit_message_is_no_such_mention(patched):
    message = "Only in debug builds: add a file\n"
    patched.write({"patches/series": "version 1\nport p\n", "patches/p": message + adding("x")})
    assert "debug" not in patched.translate()
    assert patched.text("hip/x") == "x"
