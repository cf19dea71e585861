"""Patches while upstream moves."""

import random
import re
import shutil

import pytest


def test_a_git_upstream_moves_and_no_edit_is_lost(project, tmp_path):
    """Every night is replayed in the working copy, and in a fresh clone with no earlier output."""
    project.write({f"origin/{name}.cu": project.kernel(name) for name in "abc"})
    project.git("init", "-q", cwd="origin")
    project.commit("origin")
    (tmp_path / "port").mkdir()
    port = project.at(tmp_path / "port")
    settings = '{"version": 1, "sources": ["src"], "output": "hip", "patches": "patches"}'
    port.write({"hipwright.json": settings, ".gitignore": "/hip\n"})
    port.git("init", "-q")
    port.git("submodule", "add", tmp_path / "origin", "src")
    port.hipwright("translate")
    for name in "abc":
        port.edit(f"hip/{name}.cu", f"{name}[8] = 8", f"{name}[8] = EDIT_{name}")
        port.hipwright("patch", "save", "--name", f"fix {name}")

    def night(status=0):
        port.commit()
        clone = tmp_path / "clone"
        shutil.rmtree(clone, ignore_errors=True)
        port.git("clone", "-q", "-c", "core.autocrlf=true", ".", clone)
        fresh = project.at(clone)
        fresh.git("submodule", "update", "-q", "--init")
        said = port.hipwright("translate", status=status)
        fresh.hipwright("translate", status=status)
        assert (
            fresh.tree("hip") == port.tree("hip") if status == 0 else not (clone / "hip").exists()
        )
        assert set(re.findall(r"EDIT_(\w)", str(port.tree("hip")))) == set("abc")
        return said

    def move(status=0):
        project.commit("origin")
        port.git("submodule", "update", "-q", "--remote")
        return night(status)

    project.edit("origin/a.cu", "a[0] = 0;", "a[0] = -1;\n    cudaDeviceSynchronize();")
    assert "warning" not in move()
    assert "hipDeviceSynchronize" in port.text("hip/a.cu")

    project.edit("origin/a.cu", "a[7] = 7", "a[7] = 70")
    project.edit("origin/a.cu", "a[9] = 9", "a[9] = 90")
    move()
    assert "a[7] = 70;\n    a[8] = EDIT_a;\n    a[9] = 90;" in port.text("hip/a.cu")

    good = port.snapshot()
    project.edit("origin/a.cu", "a[8] = 8", "a[8] = 80")
    project.edit("origin/b.cu", "b[0] = 0", "b[0] = -1")
    said = move(status=1)
    assert "src/a.cu:10:1: error: patches/0001-fix-a.patch conflicts in a.cu, lines 10-12" in said
    assert port.snapshot() == good
    port.hipwright("patch", "resolve", status=1)
    (file,) = port.conflict_files()
    upstreams = re.sub(r"(?s)<{7} upstream\n|\|{7}.*>{7} patch\n", "", file.read_text())
    file.write_text(upstreams.replace("a[8] = 80", "a[8] = 80 + EDIT_a"))
    port.hipwright("patch", "resolve")
    assert not (port.root / "patches/resolving").exists()
    night()
    assert "a[7] = 70;\n    a[8] = 80 + EDIT_a;\n    a[9] = 90;" in port.text("hip/a.cu")
    assert "b[0] = -1" in port.text("hip/b.cu")

    (tmp_path / "origin/lib").mkdir()
    project.git("mv", "b.cu", "lib/renamed.cu", cwd="origin")
    project.edit("origin/lib/renamed.cu", "b[14] = 14", "b[14] = 140")
    assert "b.cu is gone, and lib/renamed.cu was taken for its new name [HW5003]" in move()
    assert re.search(r"(?s)EDIT_b.*140", port.text("hip/lib/renamed.cu"))
    assert not (port.root / "hip/b.cu").exists()

    good = port.snapshot()
    project.git("rm", "-q", "c.cu", cwd="origin")
    assert "0003-fix-c.patch conflicts in c.cu: the file is gone" in move(status=1)
    assert port.snapshot() == good
    port.hipwright("patch", "resolve", status=1)
    (file,) = port.conflict_files()
    file.write_text(re.search(r"(?s)=======\n(.*)>>>>>>>", file.read_text())[1])
    port.hipwright("patch", "resolve")
    port.hipwright("patch", "refresh")
    assert "warning" not in night()
    assert "new file" in port.text("patches/0003-fix-c.patch")
    assert len(list(port.root.glob("patches/bases/*"))) == 2


def test_a_deletion_can_be_accepted(patched):
    (patched.root / "src/a.cu").unlink()
    patched.patch("resolve", "src", status=1)
    patched.conflict_files()[0].unlink()
    assert "taken out of the series" in patched.patch("resolve", "src")
    assert "note" not in patched.translate()
    assert list(patched.tree("hip")) == ["b.cu"]
    assert "a[8] = 800" in patched.text("patches/0001-edit.patch")


def test_a_resolution_in_progress_is_kept_and_holds_for_one_upstream_only(patched):
    patched.edit("src/a.cu", "a[8] = 8", "a[8] = 9")
    patched.patch("resolve", "src", status=1)
    (file,) = patched.conflict_files()
    file.write_text(half := file.read_text() + "// half done\n")
    patched.patch("resolve", "src", status=1)
    assert file.read_text() == half
    file.write_text("resolved\n")
    patched.edit("src/a.cu", "a[1] = 1", "a[1] = 100")
    patched.patch("resolve", "src", status=1)
    assert file.read_text() == "resolved\n" and len(patched.conflict_files()) == 2


def test_later_patches_wait_for_a_conflict_and_follow_a_rename(patched):
    patched.edit("hip/a.cu", "a[8] = 800;", "a[8] = 800;\n    second();")
    patched.save("second")
    (patched.root / "src/a.cu").rename(patched.root / "src/z.cu")
    assert patched.translate().count("HW5003") == 1
    assert "800;\n    second();" in patched.text("hip/z.cu")
    patched.edit("src/z.cu", "a[8] = 8", "a[8] = 9")
    said = patched.translate(status=1)
    assert said.count("HW5001") == 1 and "second" not in said
    patched.patch("resolve", "src", status=1)
    (file,) = patched.conflict_files()
    file.write_text(re.sub(r"(?s)<<<.*>>> patch\n", "    a[8] = 900;\n", file.read_text()))
    patched.patch("resolve", "src")
    patched.translate()
    assert "900;\n    second();" in patched.text("hip/z.cu")


@pytest.mark.parametrize("deletes", [False, True])
def test_a_sibling_is_not_mistaken_for_a_rename(project, deletes):
    project.write({"src/a.cu": project.kernel("a"), "src/twin.cu": project.kernel("a")})
    project.translate()
    project.edit("hip/a.cu", "a[8] = 8", "a[8] = 800")
    if deletes:
        (project.root / "hip/a.cu").unlink()
    project.save()
    (project.root / "src/a.cu").unlink()
    said = project.translate(status=0 if deletes else 1)
    assert ("HW5002" if deletes else "HW5001") in said
    assert "a[8] = 8;" in project.text("hip/twin.cu")


def test_twins_are_told_apart_when_their_folder_moves(project):
    project.write({f"src/old/{name}/k.cu": project.kernel("a") for name in ("one", "two")})
    project.translate()
    project.edit("hip/old/one/k.cu", "a[8] = 8", "a[8] = 800")
    project.save()
    (project.root / "src/old").rename(project.root / "src/new")
    project.edit("src/new/one/k.cu", "a[0] = 0", "a[0] = 1")
    project.translate()
    assert "800" in project.text("hip/new/one/k.cu")
    assert "800" not in project.text("hip/new/two/k.cu")
    (project.root / "src/new/one/k.cu").unlink()
    assert "the file is gone" in project.translate(status=1)


def test_two_equal_candidates_are_a_conflict(patched):
    shutil.copy(patched.root / "src/a.cu", patched.root / "src/x.cu")
    (patched.root / "src/a.cu").rename(patched.root / "src/y.cu")
    assert "no other stands out" in patched.translate(status=1)


@pytest.mark.parametrize("neighbour", ["a[9] = 9", "a[9] = 90"])
def test_a_patch_that_upstream_has_taken_is_reported(patched, neighbour):
    patched.edit("src/a.cu", "a[8] = 8;\n    a[9] = 9", f"a[8] = 800;\n    {neighbour}")
    assert "0001-edit.patch: warning: this patch is no longer needed" in patched.translate()
    patched.patch("refresh", "src")
    assert "warning" not in patched.translate()
    assert patched.text("hip/a.cu").count("800") == 1


LINES = "A B C D E F"


@pytest.mark.parametrize(
    "upstream, edited, merged",
    [
        ("A B x D E F", "A B C y E F", "A B x y E F"),
        ("A B x D E F", "A B C y D E F", "A B x y D E F"),
        ("A B y x D E F", "A B y C D E F", "A B y x D E F"),
        ("A B y C D E F", "A B y x D E F", "A B y x D E F"),
        ("A E F", "A B D E F", "A E F"),
        ("A B x C D E F", "A B y C D E F", None),
        ("A B E F", "A B C D y E F", None),
        ("A x y z E F", "A B C w D E F", None),
        ("A B x d E F", "A B x E F", None),
        ("A B w y x D E F", "A B y C D E F", None),
    ],
)
def test_neighbouring_changes(project, upstream, edited, merged):
    def text(words):
        return words.replace(" ", "\n") + "\n"

    project.write({"src/list": text(LINES)})
    project.translate()
    project.write({"hip/list": text(edited)})
    project.save()
    project.write({"src/list": text(upstream)})
    said = project.translate(status=0 if merged else 1)
    assert project.text("hip/list") == text(merged or edited)
    assert merged or re.search(r"conflicts in list, lines? \d", said)


def test_what_git_merges_cleanly_comes_out_the_same(project):
    dice = random.Random(6)

    def changed(lines, mark, parity):
        lines = list(lines)
        for i in sorted(dice.sample(range(parity, len(lines), 8), 3), reverse=True):
            lines[i : i + dice.randrange(3)] = [
                f"{mark} {i} {j}\n" for j in range(dice.randrange(3))
            ]
        return "".join(lines)

    base = [f"line {i}\n" for i in range(48)]
    names = [f"f{i}" for i in range(25)]
    project.write({f"src/{name}": "".join(base) for name in names} | {"base": "".join(base)})
    project.translate()
    project.write({f"hip/{name}": changed(base, "ours", 0) for name in names})
    project.save()
    project.write({f"src/{name}": changed(base, "theirs", 4) for name in names})
    wanted = {n: project.git("merge-file", "-p", f"src/{n}", "base", f"hip/{n}") for n in names}
    project.translate()
    assert {name: project.text(f"hip/{name}").encode() for name in names} == wanted


def test_a_patch_follows_a_change_of_line_endings(patched):
    patched.write({"src/a.cu": patched.kernel("a").replace("\n", "\r\n")})
    patched.translate()
    assert "a[8] = 800;\r\n" in patched.text("hip/a.cu")


@pytest.mark.parametrize(
    "edited, upstream, problem",
    [
        ({"data": b"\0edit"}, {"data": b"\0new"}, "cannot be merged by lines"),
        ({"new": "ours\n"}, {"new": "theirs\n"}, "added a file of the same name"),
        ({"new/file": "ours\n"}, {"new": "theirs\n"}, "in the way"),
        ({"data": None}, {"data": b"\0new"}, "which the patch deletes"),
    ],
)
def test_conflicts_about_whole_files(project, edited, upstream, problem):
    project.write({"src/data": b"\0old"})
    project.translate()
    for name, text in edited.items():
        project.write({f"hip/{name}": text}) if text else (project.root / "hip" / name).unlink()
    project.write({"hip/other": "other\n"})
    project.save()
    project.write({f"src/{name}": text for name, text in upstream.items()})
    good = project.snapshot()
    assert problem in project.translate(status=1)
    assert problem in project.translate("--force", status=1)
    assert problem in project.hipwright("check", "src", "--patches", "patches", status=1)
    assert project.snapshot() == good
