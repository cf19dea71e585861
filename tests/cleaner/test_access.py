"""What is made of a file is no more readable than that file, and changes in place keep owners."""

import os
import stat
import struct
import subprocess

import pytest
from conftest import PROGRAM
from trees import CUDA, HIP, NEEDS_SUPPORT, PRISTINE, make, read

SECRET = "void secret(void *p) { cudaFree(p); cudaNoSuchCall(); }\n"
USER, GROUP = 12345, 23456

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may give files away")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(path.lstat().st_mode)


def holders_of_secret(folder):
    """Each file below the folder with the secret, and whether more than its owner may read it."""
    return {
        str(path.relative_to(folder)): all(
            mode_of(part) & 0o055 for part in (path, *path.parents) if part.is_relative_to(folder)
        )
        for path in folder.rglob("*")
        if path.is_file() and b"secret(" in path.read_bytes()
    }


@pytest.fixture
def shared(tmp_path):
    (tmp_path / "shared").mkdir()
    return tmp_path / "shared"


@pytest.mark.parametrize("hidden", ["src/inner/a.cu", "src/inner", "src"])
def test_outputs_reports_and_patches_are_as_private_as_the_source(hipwright, shared, hidden):
    make(shared, {"src/inner/a.cu": SECRET, "src/open.h": CUDA})
    (shared / hidden).chmod(mode_of(shared / hidden) & 0o700)
    hipwright("translate", "src", "-o", "out", "--report", "r.html", cwd=shared, status=None)
    with (shared / "out/inner/a.cu").open("a") as port:
        port.write("// mine\n")
    hipwright("patch", "save", "out", "--patches", "p", "--name", "mine", cwd=shared)
    holders = holders_of_secret(shared)
    assert {"out/inner/a.cu", f"out/{PRISTINE}", "p/0001-mine.patch"} < set(holders)
    assert not any(holders.values()), holders
    assert mode_of(shared / "r.html") == 0o600
    assert mode_of(shared / "out/open.h") == (0o600 if hidden == "src" else 0o644)


def test_open_sources_give_open_files(hipwright, tmp_path):
    make(tmp_path, {"a.cu": CUDA})
    hipwright("translate", ".", "-o", "out", "--report", "out/r.json")
    assert {mode_of(path) for path in (tmp_path / "out").iterdir()} == {0o644}


def test_the_pristine_copy_stays_private_when_an_open_source_joins(hipwright, shared):
    make(shared, {"one/a.cu": SECRET, "two/b.cu": CUDA})
    (shared / "one/a.cu").chmod(0o640)
    hipwright("translate", "one", "-o", "out", cwd=shared, status=None)
    (shared / "out" / PRISTINE).chmod(0o644)
    hipwright("translate", "two", "-o", "out", cwd=shared)
    assert mode_of(shared / "out" / PRISTINE) == 0o640


def test_a_rewritten_output_stays_as_private_as_it_was_made(hipwright, tmp_path):
    make(tmp_path, {"src/a.h": CUDA})
    hipwright("translate", "src", "-o", "out")
    (tmp_path / "out/a.h").chmod(0o600)
    make(tmp_path, {"src/a.h": CUDA * 2})
    hipwright("translate", "src", "-o", "out")
    assert read(tmp_path / "out") == {"a.h": HIP * 2} and mode_of(tmp_path / "out/a.h") == 0o600


@pytest.mark.parametrize("hidden", ["inner/a.cu", "inner"])
def test_originals_are_as_private_as_their_files(hipwright, shared, hidden):
    make(shared, {"inner/a.cu": SECRET})
    (shared / hidden).chmod(mode_of(shared / hidden) & 0o700)
    hipwright("translate", ".", "--in-place", cwd=shared, status=None)
    assert list(holders_of_secret(shared).values()) == [False, False]
    (shared / "inner/a.cu").unlink()
    hipwright("clean", ".", cwd=shared)
    assert holders_of_secret(shared) == {"inner/a.cu": False}


def run_as(name, folder, *arguments):
    (folder.parent / name).symlink_to(PROGRAM)
    subprocess.run([folder.parent / name, *arguments], cwd=folder, check=True)


@pytest.mark.parametrize("tool", [["hipify-clang"], ["hipify-perl", "-o=b.hip"]])
def test_the_stand_ins_ports_are_as_private_as_their_sources(shared, tool):
    make(shared, {"a.cu": "void secret(void *p) { cudaFree(p); }\n"})
    (shared / "a.cu").chmod(0o600)
    run_as(tool[0], shared, *tool[1:], "a.cu")
    assert list(holders_of_secret(shared).values()) == [False, False]


def owners(folder):
    return {(path.lstat().st_uid, path.lstat().st_gid) for path in (folder, *folder.rglob("*"))}


@pytest.fixture
def given_away(shared):
    make(shared, {"a.cu": CUDA, "sub/b.cu": NEEDS_SUPPORT + "int n = __shfl_sync(~0u, 1, 0);\n"})
    for path in (shared, *shared.rglob("*")):
        os.chown(path, USER, GROUP)
    return shared


@as_root
def test_a_port_in_place_and_its_undoing_keep_the_owner(hipwright, given_away):
    hipwright("translate", ".", "--in-place", cwd=given_away)
    assert (given_away / "hipwright_support").is_dir()
    assert owners(given_away) == {(USER, GROUP)}
    hipwright("clean", "sub", cwd=given_away)
    assert read(given_away)["a.cu"].endswith(HIP) and owners(given_away) == {(USER, GROUP)}


@as_root
@pytest.mark.parametrize("tool", ["hipify-clang", "hipify-perl"])
def test_the_stand_ins_keep_the_owner(given_away, tool):
    run_as(tool, given_away, "-inplace", "a.cu")
    assert read(given_away)["a.cu"].endswith(HIP) and owners(given_away) == {(USER, GROUP)}


@as_root
@pytest.mark.parametrize("hidden", ["src/a.cu", "src"])
@pytest.mark.parametrize("inherits_group, expected", [(False, 0o600), (True, 0o640)])
def test_only_the_sources_group_may_read(hipwright, shared, hidden, inherits_group, expected):
    make(shared, {"src/a.cu": SECRET})
    for path in (shared, *shared.rglob("*")):
        os.chown(path, USER, GROUP)
    shared.chmod(0o2755 if inherits_group else 0o755)
    (shared / hidden).chmod(mode_of(shared / hidden) & 0o750)
    hipwright("translate", "src", "-o", "out", "--report", "new/r.html", cwd=shared, status=None)
    made = ["out/a.cu", f"out/{PRISTINE}", "new/r.html"]
    assert {mode_of(shared / name) for name in made} == {expected}


ACCESS_LIST = "system.posix_acl_access"


def admit_user(path, attribute=ACCESS_LIST):
    """The owner and one more user may write; the file's group and others may do nothing."""
    anyone = 0xFFFFFFFF
    rows = [(1, 7, anyone), (2, 6, USER), (4, 0, anyone), (16, 6, anyone), (32, 0, anyone)]
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *row) for row in rows)
    try:
        os.setxattr(path, attribute, value)
    except OSError:
        pytest.skip("this file system has no access control lists")
    return value


def test_a_port_in_place_keeps_the_access_control_list(hipwright, tmp_path):
    make(tmp_path, {"a.h": CUDA})
    value = admit_user(tmp_path / "a.h")
    hipwright("translate", ".", "--in-place")
    assert read(tmp_path) == {"a.h": HIP} and os.getxattr(tmp_path / "a.h", ACCESS_LIST) == value


def test_a_port_in_place_gets_no_list_from_its_folder(hipwright, tmp_path):
    make(tmp_path, {"a.h": CUDA})
    (tmp_path / "a.h").chmod(0o640)
    admit_user(tmp_path, "system.posix_acl_default")
    hipwright("translate", ".", "--in-place")
    assert ACCESS_LIST not in os.listxattr(tmp_path / "a.h") and mode_of(tmp_path / "a.h") == 0o640


def test_a_group_that_the_list_shuts_out_reads_nothing(hipwright, shared):
    make(shared, {"src/a.cu": SECRET})
    admit_user(shared / "src/a.cu")
    hipwright("translate", "src", "-o", "out", cwd=shared, status=None)
    hipwright("translate", "src", "--in-place", cwd=shared, status=None)
    run_as("hipify-perl", shared, "-inplace", "src/a.cu")
    readable = [name for name, is_open in holders_of_secret(shared).items() if is_open]
    assert readable == ["src/a.cu"]
