"""`patch save`, and the safety of edits that have not been saved."""

import shutil

import pytest
import trees

BIG = bytes(range(256)) * 1024


def edit_everything(project):
    root = project.root
    kernel = project.kernel
    project.write(
        {
            "src/crlf.cu": kernel("c").replace("\n", "\r\n"),
            "src/bom.cu": "\ufeff" + kernel("b"),
            "src/latin.cu": b"// caf\xe9\n" + kernel("l").encode(),
            "src/open.cu": kernel("o").rstrip(),
            'src/two words/é "q".cu': kernel("q"),
            "src/a b/mode only.sh": "true\n",
            "src/support.cu": trees.NEEDS_SUPPORT,
            "src/gone.cu": kernel("g"),
            "src/old name.cu": kernel("m"),
            "src/empty": "",
            "src/small.bin": b"\0\1\2",
            "src/big.bin": BIG,
            "src/to link": "file\n",
            "src/to folder": "a file for now\n",
            "src/dashes": "-- a/x\n++ b/x\n",
        }
    )
    project.translate()
    project.edit("hip/crlf.cu", "c[3] = 3;\r\n", "c[3] = 30;\r\n    mixed();\n")
    project.edit("hip/bom.cu", "\xef\xbb\xbf", "\xef\xbb\xbf// first\n")
    project.edit("hip/latin.cu", "caf\xe9", "th\xe9")
    project.edit("hip/open.cu", "\n}", "\n} // end")
    project.edit('hip/two words/é "q".cu', "q[1] = 1", "q[1] = 10")
    project.edit(min(root.glob("hip/hipwright_support/*")), "#ifndef", "// patched\n#ifndef")
    project.write(
        {
            "hip/small.bin": b"\0\3",
            "hip/big.bin": BIG[:1000] + b"edit" + BIG[1000:],
            "hip/new/a file.hip": "no final newline",
            "hip/new/empty": "",
            "hip/new/run": "#!/bin/sh\n",
            "hip/new.bin": b"\0new",
            "hip/dashes": "++ a/y\n-- \n",
        }
    )
    for name in ("a b/mode only.sh", "new/run"):
        (root / "hip" / name).chmod(0o755)
    for name in ("gone.cu", "empty", "to link", "to folder"):
        (root / "hip" / name).unlink()
    (root / "hip/to link").symlink_to("crlf.cu")
    project.write({"hip/to folder/inside": "x\n"})
    (root / "hip/old name.cu").rename(root / "hip/new/name.cu")


def test_every_kind_of_edit_comes_back_and_git_agrees(project):
    edit_everything(project)
    edited = project.tree("hip")
    project.save()
    assert project.tree("hip") == edited
    assert "nothing to save" in project.save()
    before = trees.stamps(project.root / "hip")
    assert "written" not in project.translate()
    after = trees.stamps(project.root / "hip")
    assert all(after[name] == before[name] for name in edited)
    project.translate(output="fresh")
    assert project.tree("fresh") == edited
    for output in ("by-git", "by-us"):
        project.hipwright("translate", "src", "-o", output)
    plain = project.tree("by-us")
    project.git("apply", "../patches/0001-edit.patch", cwd="by-git")
    assert project.tree("by-git") == edited
    project.translate(output="by-us")
    assert project.tree("by-us") == edited
    assert "has lost them" in project.hipwright("translate", "src", "-o", "hip")
    assert project.tree("hip") == plain
    project.hipwright("clean", "fresh")
    assert not (project.root / "fresh").exists()


@pytest.mark.parametrize("command", [["diff", "HEAD~", "HEAD"], ["format-patch", "--stdout", "-1"]])
def test_every_kind_of_edit_is_taken_from_git(project, command):
    edit_everything(project)
    project.hipwright("translate", "src", "-o", "repository")
    project.git("init", "-q", cwd="repository")
    project.write({"repository/.git/info/exclude": ".hipwright*\n"})
    project.commit("repository")
    project.git("--work-tree=../hip", "add", "-A", cwd="repository")
    project.git("commit", "-qm", "Edit\n\n- a list\n+ more", cwd="repository")
    project.write({"git.patch": project.git(*command, "--binary", cwd="repository")})
    project.patch("add", "git.patch")
    for _ in range(2):
        shutil.rmtree(project.root / "fresh", ignore_errors=True)
        project.translate(output="fresh")
        assert project.tree("fresh") == project.tree("hip")
        project.patch("refresh", "src")
    assert "rewritten" not in project.patch("refresh", "src")


def test_an_edit_can_be_saved_after_upstream_has_moved(patched):
    patched.edit("hip/b.cu", "b[2] = 2", "b[2] = 200")
    patched.edit("src/b.cu", "b[12] = 12", "b[12] = 120")
    assert "HW3001" in patched.translate(status=1)
    patched.hipwright("patch", "save", "hip", "--name", "late")
    assert "b[12]" not in patched.text("patches/0002-late.patch")
    patched.translate()
    assert "b[2] = 200" in patched.text("hip/b.cu") and "b[12] = 120" in patched.text("hip/b.cu")


def test_unsaved_edits_outlive_a_run(patched):
    patched.write({"hip/added.h": "one\n"})
    patched.save("add")
    patched.edit("hip/a.cu", "a[1] = 1", "a[1] = 100")
    patched.write({"hip/added.h": "two\n", "hip/mine.h": "mine\n"})
    (patched.root / "hip/b.cu").chmod(0o755)
    edited = patched.tree("hip")
    patched.write({"patches/series": "version 1\n"})
    patched.edit("src/a.cu", "a[14] = 14", "a[14] = 0")
    assert patched.translate(status=1).count("HW3001") == 3
    assert patched.tree("hip") == edited


def test_a_deleted_file_is_written_again_and_named(patched):
    (patched.root / "hip/b.cu").unlink()
    assert "hip/b.cu was deleted, and is written again" in patched.translate()


def test_a_moved_file_goes_on_following_upstream(patched):
    (patched.root / "hip/b.cu").rename(patched.root / "hip/b.hip")
    patched.save("move")
    patched.edit("src/b.cu", "b[1] = 1", "b[1] = 100")
    patched.translate()
    assert sorted(patched.tree("hip")) == ["a.cu", "b.hip"]
    assert "b[1] = 100" in patched.text("hip/b.hip")


def test_what_a_build_leaves_is_saved_only_on_request(patched):
    litter = {"a.o": "x", "a.out": b"\x7fELF\0", "a.cu~": "x", "out/CMakeCache.txt": "x"}
    patched.write({f"hip/{name}": text for name, text in litter.items()})
    patched.write({"hip/notes": "x\n", "hip/new.h": "x\n"})
    assert patched.save("new", "--exclude", "notes").count("was left out") == 4
    assert patched.text("patches/0002-new.patch").count("diff --git") == 1
    patched.save("object", "--include", "a.o")
    assert patched.text("patches/0003-object.patch").count("diff --git a/a.o") == 1


def test_an_output_with_no_pristine_copy_gets_one_and_keeps_its_edit(patched):
    for damage in (b"", b"\xff" * 100):
        patched.write({"hip/.hipwright-pristine": damage})
        patched.edit("hip/b.cu", "b[2] = 2", "b[2] = 20")
        assert "what it was before is not known" in patched.save(status=2)
        patched.translate(status=1)
        patched.save()
    patched.translate(output="fresh")
    assert "b[2] = 200;" in patched.text("fresh/b.cu")


def test_patches_inside_the_sources_are_not_copied(project):
    project.write({"a.cu": trees.CUDA})
    command = ["translate", ".", "-o", "hip", "--patches", "patches"]
    project.hipwright(*command)
    project.write({"hip/a.cu": "edited\n"})
    project.save()
    project.hipwright(*command)
    assert trees.read(project.root / "hip") == {"a.cu": "edited\n"}


@pytest.mark.parametrize(
    "command, complaint",
    [
        ("patch", "give one of"),
        ("patch save hip --patches patches", "--name"),
        ("patch save hip --patches patches --name ../x", "no slash"),
        ("patch save src --patches patches --name x", "not a folder that"),
        ("patch save hip --patches hip/p --name x", "inside the output"),
        ("patch refresh src", "--patches"),
        ("translate src -o hip --patches typo", "cannot read the patches in typo"),
        ("translate src --in-place --patches patches", "cannot be applied in place"),
    ],
)
def test_refusals(patched, command, complaint):
    before = patched.snapshot(".")
    assert complaint in patched.hipwright(*command.split(), status=2)
    assert patched.snapshot(".") == before


def test_a_port_in_place_is_refused(project):
    project.write({"hip/a.cu": trees.CUDA})
    project.hipwright("translate", "hip", "--in-place")
    assert "ported in place" in project.save(status=2)


def test_a_header_that_is_no_longer_included_goes_unless_another_run_wants_it(project):
    includes = '#include "own.h"\n#include "both.h"\n'
    project.write({"a.cu": includes, "b.cu": '#include "both.h"\n', "own.h": "", "both.h": ""})
    for name in ("a.cu", "b.cu"):
        project.hipwright("translate", name, "-o", "hip")
    project.write({"a.cu": trees.CUDA})
    project.hipwright("translate", "a.cu", "-o", "hip")
    assert sorted(project.tree("hip")) == ["a.cu", "b.cu", "both.h"]


def test_sources_in_the_output_folder_are_named(project):
    project.write({"src/a.cu": trees.CUDA, "src/lib/b.cu": trees.CUDA})
    assert "are not ported" in project.hipwright("translate", "src", "-o", "src/lib")
