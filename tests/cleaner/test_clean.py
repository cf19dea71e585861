"""`clean`, and porting in place."""

import shutil

import pytest
from trees import CUDA, HIP, MANIFEST, NEEDS_SUPPORT, make, read, stamps

TREE = {
    "a.h": CUDA,
    "sub/b.h": NEEDS_SUPPORT,
    "sub/same.h": CUDA,
    "plain.h": "int a;\n",
    "x.txt": "",
}


def test_clean_undoes_every_output_below_a_folder(hipwright, tmp_path):
    make(tmp_path, TREE)
    (tmp_path / "empty").mkdir()
    (tmp_path / "link.h").symlink_to("a.h")
    before = read(tmp_path, bookkeeping=True)
    hipwright("translate", ".", "-o", "build/hip")
    hipwright("translate", "sub", "-o", "build/hip/nested/deep")
    ported = read(tmp_path, bookkeeping=True)
    assert "would remove ./build/hip/a.h" in hipwright("clean", ".", "--dry-run").stdout
    assert read(tmp_path, bookkeeping=True) == ported
    hipwright("clean", ".")
    assert read(tmp_path, bookkeeping=True) == before
    assert "nothing to clean" in hipwright("clean", ".").stderr


def test_clean_keeps_and_names_what_is_not_ours(hipwright, tmp_path):
    make(tmp_path / "src", TREE)
    hipwright("translate", "src", "-o", "out")
    make(tmp_path / "out", {"a.h": "edited", "sub/main.o": "built"})
    messages = hipwright("clean", "out", status=1).stderr
    assert "out/a.h: error: kept" in messages and "out/sub/main.o: error: kept" in messages
    assert read(tmp_path / "out") == {"a.h": "edited", "sub/main.o": "built"}
    hipwright("clean", "out", "--force")
    assert read(tmp_path / "out", bookkeeping=True) == {"sub/main.o": "built"}


def test_no_link_leads_a_removal_outside(hipwright, tmp_path):
    make(tmp_path / "src", TREE)
    hipwright("translate", "src", "-o", "out")
    hipwright("translate", "src", "-o", "other")
    shutil.move(tmp_path / "out/sub", tmp_path / "moved")
    (tmp_path / "out/sub").symlink_to("../moved")
    (tmp_path / "out/other").symlink_to("../other")
    before = read(tmp_path / "moved"), read(tmp_path / "other")
    hipwright("clean", "out", "--force", status=1)
    assert (read(tmp_path / "moved"), read(tmp_path / "other")) == before


def test_in_place_and_back(hipwright, tmp_path):
    source = tmp_path / "src"
    make(source, TREE | {"arch.h": "__CUDA_ARCH__"})
    make(tmp_path, {"outside.h": CUDA})
    (source / "link.h").symlink_to("../outside.h")
    (source / "a.h").chmod(0o640)
    before, untouched = read(tmp_path, bookkeeping=True), stamps(source)["plain.h"]
    hipwright("translate", "src", "--in-place")
    assert read(source)["a.h"] == HIP and read(tmp_path)["outside.h"] == CUDA
    ported = stamps(source)
    hipwright("translate", "src", "--in-place")
    hipwright("translate", "src/sub", "--in-place")
    assert stamps(source) == ported and ported["plain.h"] == untouched
    hipwright("translate", "src", "--in-place", "--cuda-arch", "700")
    assert "700" in read(source)["arch.h"]
    hipwright("clean", "src")
    assert read(tmp_path, bookkeeping=True) == before
    assert (source / "a.h").stat().st_mode & 0o777 == 0o640


def test_files_ported_in_place_one_by_one_all_come_back(hipwright, tmp_path):
    make(tmp_path, TREE)
    for name in ("sub/b.h", "sub/same.h", "a.h"):
        hipwright("translate", name, "--in-place")
    assert "hipwright_support" in read(tmp_path)["sub/b.h"] and read(tmp_path)["a.h"] == HIP
    hipwright("clean", ".")
    assert read(tmp_path, bookkeeping=True) == TREE


def test_an_edit_in_place_is_kept_unless_forced(hipwright, tmp_path):
    make(tmp_path, {"a.h": CUDA})
    hipwright("translate", ".", "--in-place")
    make(tmp_path, {"a.h": HIP + "// mine\n"})
    assert "HW3001" in hipwright("translate", ".", "--in-place", status=1).stderr
    assert "HW3001" in hipwright("clean", ".", status=1).stderr
    assert read(tmp_path) == {"a.h": HIP + "// mine\n"}
    hipwright("translate", ".", "--in-place", "--force")
    assert read(tmp_path) == {"a.h": HIP}
    hipwright("clean", ".")
    assert read(tmp_path, bookkeeping=True) == {"a.h": CUDA}


def test_force_does_not_lose_new_cuda_checked_out_over_a_port(hipwright, tmp_path):
    make(tmp_path, {"a.h": CUDA, "b.h": CUDA})
    hipwright("translate", ".", "--in-place")
    newer = {"a.h": CUDA * 2, "b.h": CUDA}
    make(tmp_path, newer)
    hipwright("translate", ".", "--in-place", "--force")
    assert read(tmp_path) == {"a.h": HIP * 2, "b.h": HIP}
    hipwright("clean", ".")
    assert read(tmp_path, bookkeeping=True) == newer


def test_originals_outlive_a_lost_manifest(hipwright, tmp_path):
    make(tmp_path, {"a.h": CUDA})
    hipwright("translate", ".", "--in-place")
    (tmp_path / MANIFEST).unlink()
    make(tmp_path, {"b.h": "cudaStream_t s;"})
    hipwright("translate", ".", "--in-place", status=2)
    assert CUDA in read(tmp_path, bookkeeping=True).values()


def test_force_keeps_the_original_when_cuda_was_added_to_a_port(hipwright, tmp_path):
    make(tmp_path, {"a.h": CUDA})
    hipwright("translate", ".", "--in-place")
    make(tmp_path, {"a.h": HIP + "cudaStream_t added;\n"})
    hipwright("translate", ".", "--in-place", "--force")
    hipwright("clean", ".")
    assert read(tmp_path, bookkeeping=True) == {"a.h": CUDA}


def test_a_kept_file_keeps_its_support_headers(hipwright, tmp_path):
    make(tmp_path / "src", TREE)
    hipwright("translate", "src", "-o", "out")
    make(tmp_path / "out", {"sub/b.h": "edited"})
    hipwright("clean", "out", status=1)
    assert set(read(tmp_path / "out")) == {"sub/b.h", "hipwright_support/runtime.h"}


def test_files_of_another_manifest_are_named_not_passed_over(hipwright, tmp_path):
    make(tmp_path, {"src/sub/a.h": CUDA, "other/b.h": "cuComplex c;"})
    hipwright("translate", "src/sub/a.h", "--in-place")
    make(tmp_path, {"src/sub/a.h": CUDA * 2})
    assert "HW3005" in hipwright("translate", "src", "--in-place", "--force", status=1).stderr
    hipwright("translate", "other", "-o", "out")
    assert "HW3005" in hipwright("translate", "out/b.h", "--in-place", status=1).stderr


def test_clean_restores_part_of_a_run_in_place(hipwright, tmp_path):
    tree = TREE | {"subway/c.h": CUDA}
    make(tmp_path, tree)
    hipwright("translate", ".", "--in-place")
    assert hipwright("clean", "sub/", "-n").stdout.splitlines() == [
        "would restore ./sub/same.h",
        "would restore ./sub/b.h",
        "would remove ./hipwright_support/runtime.h",
    ]
    assert "2 originals restored" in hipwright("clean", ".", cwd=tmp_path / "sub").stderr
    assert read(tmp_path) == tree | {"a.h": HIP, "subway/c.h": HIP}
    hipwright("clean", ".")
    assert read(tmp_path, bookkeeping=True) == tree


def test_clean_removes_part_of_an_output(hipwright, tmp_path):
    make(tmp_path / "src", TREE | {"needy.h": NEEDS_SUPPORT})
    hipwright("translate", "src", "-o", "out")
    rest = {name: text for name, text in read(tmp_path / "out").items() if "sub/" not in name}
    make(tmp_path / "out", {"sub/mine.o": "", "other.o": ""})
    messages = hipwright("clean", "out/sub", "out/hipwright_support", status=1).stderr
    assert "out/sub/mine.o: error: kept" in messages and "1 file kept" in messages
    assert read(tmp_path / "out") == rest | {"sub/mine.o": "", "other.o": ""}


@pytest.mark.parametrize(
    "newer",
    [
        CUDA + "cudaStream_t more;\n",
        "cudaEvent_t other;\n",
        "#ifdef __HIP__\n#endif\n" + CUDA,
        "#ifdef __HIP__\n#endif\n" + CUDA.replace("Free", "FreeHost"),
    ],
)
def test_clean_never_replaces_new_source_by_the_old_original(hipwright, tmp_path, newer):
    make(tmp_path, {"a.h": CUDA, "b.h": CUDA + "int b;\n"})
    hipwright("translate", ".", "--in-place")
    make(tmp_path, {"a.h": newer, "b.h": HIP + "// an edited port\n"})
    assert "newer source" in hipwright("clean", ".", "--force", status=1).stderr
    assert read(tmp_path) == {"a.h": newer, "b.h": CUDA + "int b;\n"}
    assert list(read(tmp_path / ".hipwright-originals").values()) == [CUDA]
    hipwright("translate", ".", "--in-place", "--force")
    hipwright("clean", ".")
    assert read(tmp_path, bookkeeping=True) == {"a.h": newer, "b.h": CUDA + "int b;\n"}
