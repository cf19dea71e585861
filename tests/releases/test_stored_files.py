"""What users stored with each release still opens.

Each folder in `cases` is a project as that release left it, and is never written anew. `hip` is
its output, with one hand edit that is not saved yet; `in_place` was ported in place.
"""

import shutil
from pathlib import Path

import pytest
from emulator.support import needs_cuda
from trees import MANIFEST, read

RELEASES = sorted(path for path in (Path(__file__).parent / "cases").iterdir() if path.is_dir())
REPORTS = ("report", "verified", "suite")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name, autouse=True)
def release(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    return request.param


def test_the_project_file_map_and_patches_give_the_same_port(hipwright, tmp_path):
    shutil.rmtree(tmp_path / "hip")
    assert "2 patches" in hipwright("translate").stderr
    port = read(tmp_path / "hip")
    assert "notes.md" not in port and port["read me.txt"] == "A sum over two warps.\n"
    for part in ("Version 1, patched", "inline void hipFreeOrAbort(", "hipFreeOrAbort(memory);"):
        assert part in port["util/pool.h"]


def test_the_patches_merge_from_their_stored_bases(hipwright, tmp_path):
    source = tmp_path / "src/util/pool.h"
    source.write_text(source.read_text().replace("int *memory;", "int *memory = nullptr;"))
    hipwright("translate", "-o", "fresh")
    port = read(tmp_path / "fresh")["util/pool.h"]
    assert "inline void hipFreeOrAbort(" in port and "int *memory = nullptr;" in port
    hipwright("patch", "refresh")


def test_the_manifest_knows_the_edited_file_and_the_rest(hipwright, tmp_path):
    said = hipwright("translate", status=1).stderr
    assert said.count("error:") == 1 and "hip/sum.cu: error: kept" in said
    hipwright("clean", "hip", "--force")
    assert not (tmp_path / "hip").exists()


def test_the_pristine_copy_gives_the_hand_edit(hipwright, tmp_path):
    hipwright("patch", "save", "--name", "total")
    lines = (tmp_path / "patches/0003-total.patch").read_text().splitlines()
    assert [line for line in lines if line.startswith(("+ ", "- "))] == [
        '-    printf("%d\\n", result);',
        '+    printf("total %d\\n", result);',
    ]
    shutil.rmtree(tmp_path / "hip")
    hipwright("translate")
    assert "total %d" in read(tmp_path / "hip")["sum.cu"]


@pytest.mark.parametrize("before", ["nothing", "a new port", "a killed run"])
def test_the_originals_come_back(hipwright, tmp_path, release, before):
    folder = tmp_path / "in_place"
    if before == "a new port":
        hipwright("translate", "in_place", "--in-place")
    elif before == "a killed run":
        entries = (folder / MANIFEST).read_text().splitlines()[1:-1]
        (folder / ".hipwright-journal").write_text("".join(f"{e.rstrip(',')}\n" for e in entries))
        (folder / MANIFEST).unlink()
    hipwright("clean", "in_place")
    sources = read(release / "src")
    assert read(folder, bookkeeping=True) == {
        "sum.cu": sources["sum.cu"].replace("util/", "sub/"),
        "sub/pool.h": sources["util/pool.h"],
    }


def test_reports_are_known_as_reports(hipwright, tmp_path, release):
    reports = {path.name for path in release.iterdir() if path.stem in REPORTS}
    assert len(reports) == 7
    hipwright("translate", ".", "--exclude", "in_place", "-o", "all")
    copied = set(read(tmp_path / "all"))
    assert "names.json" in copied and not copied & reports


@pytest.mark.slow
@needs_cuda
def test_verify_replaces_its_reports(hipwright, tmp_path):
    options = ["--device", "wave64", "--report", "suite.json", "--report", "verified.xml"]
    hipwright("verify", "src/sum.cu", *options)
    assert all("wave32" not in (tmp_path / name).read_text() for name in options[3::2])
