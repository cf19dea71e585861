"""Full disks, missing rights, loops of links, damaged bookkeeping, and runs that meet."""

import fcntl
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PROGRAM
from trees import CUDA, HIP, MANIFEST, NEEDS_SUPPORT, PRISTINE, make, read

JOURNAL = ".hipwright-journal"
PLACES = {"folder": ["-o", "out"], "in-place": ["--in-place"]}


@pytest.fixture
def small_disk(tmp_path):
    """Runs a script with `disk` as a file system of 256 KiB that nothing else can see."""

    def run(script):
        (tmp_path / "disk").mkdir()
        mount = "mount -t tmpfs -o size=256k none disk"
        if subprocess.run(["unshare", "-rm", *mount.split()], cwd=tmp_path).returncode:
            pytest.skip("may not mount a file system")
        command = ["unshare", "-rm", "sh", "-ec", f"{mount}\n{script}", PROGRAM]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stderr

    return run


def test_a_full_disk_can_be_cleaned_or_given_room(small_disk, tmp_path):
    make(tmp_path / "src", {f"{i}.h": CUDA for i in range(100)})
    messages = small_disk("""
        "$0" translate src -o disk/out || test $? = 2
        cp -a disk/out full
        "$0" clean disk/out
        test ! -e disk/out
        "$0" translate src -o disk/out || test $? = 2
        mount -o remount,size=4m disk
        "$0" translate src -o disk/out
        cp -a disk/out repaired
        "$0" clean disk/out
        test ! -e disk/out""")
    assert "No space left on device" in messages
    assert set(read(tmp_path / "full").values()) == {HIP} and len(read(tmp_path / "full")) < 100
    assert read(tmp_path / "repaired") == dict.fromkeys(read(tmp_path / "src"), HIP)


def test_a_full_disk_loses_no_original(small_disk, tmp_path):
    files = {f"{i}.h": f"{CUDA}// {i}\n" for i in range(50)}
    make(tmp_path / "src", files)
    messages = small_disk("""
        cp -a src disk
        "$0" translate disk/src --in-place || test $? = 2
        cp -a disk/src full
        mount -o remount,size=4m disk
        "$0" clean disk/src
        cp -a disk/src restored""")
    assert "No space left on device" in messages
    assert {text.split("//")[0] for text in read(tmp_path / "full").values()} == {CUDA, HIP}
    assert read(tmp_path / "restored", bookkeeping=True) == files


def test_a_torn_journal_is_continued_while_the_manifest_cannot_be_saved(hipwright, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))

    files = {f"{i}.h": CUDA for i in range(20)}
    make(tmp_path / "src", files)
    hipwright("translate", "src", "--in-place")
    make(tmp_path / "src", {"new.h": CUDA * 2, JOURNAL: '{"path": "ne'})
    hipwright("translate", "src", "--in-place", status=2, preexec_fn=limit_file_size)
    assert read(tmp_path / "src")["new.h"] == HIP * 2
    hipwright("clean", "src")
    assert read(tmp_path / "src", bookkeeping=True) == files | {"new.h": CUDA * 2}


def test_a_full_standard_output_is_a_failure(tmp_path):
    make(tmp_path, {"a.h": CUDA})
    with open("/dev/full", "w") as full:
        command = [PROGRAM, "translate", tmp_path / "a.h"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2 and "No space left" in result.stderr


@pytest.fixture
def refused(tmp_path):
    """Runs the program without root's right to pass over permissions, and expects a complaint."""

    def run(*args):
        drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
        command = [*(drop if os.geteuid() == 0 else []), PROGRAM, *args]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 2 and "Permission denied" in result.stderr, result.stderr
        return result.stderr

    return run


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("locked", [".", "sub"])
def test_a_read_only_folder(hipwright, refused, tmp_path, place, locked):
    sources = {"a.h": "__CUDA_ARCH__", "sub/b.h": "__CUDA_ARCH__"}
    make(tmp_path / "src", sources)
    output = tmp_path / ("out" if place == "folder" else "src")
    command = ["translate", "src", *PLACES[place]]
    hipwright(*command)
    old = read(output)
    (output / locked).chmod(0o555)
    hipwright(*command)
    assert "sub/b.h" in refused(*command, "--cuda-arch=700")
    assert read(output)["sub/b.h"] == old["sub/b.h"]
    assert ("700" in read(output)["a.h"]) == (locked == "sub")
    refused("clean", output)
    (output / locked).chmod(0o755)
    hipwright(*command, "--cuda-arch=700")
    assert all("700" in text for text in read(output).values())
    hipwright("clean", ".")
    assert read(tmp_path / "src", bookkeeping=True) == sources and not (tmp_path / "out").exists()


def test_nothing_can_be_made_in_a_read_only_folder(refused, tmp_path):
    make(tmp_path, {"src/a.h": CUDA})
    (tmp_path / "src").chmod(0o555)
    assert "src/out" in refused("translate", "src", "-o", "src/out")
    assert "r.html" in refused("check", "src", "--report", "src/r.html")
    refused("translate", "src", "--in-place")
    assert read(tmp_path, bookkeeping=True) == {"src/a.h": CUDA}


@pytest.mark.parametrize(
    ("name", "mode"), [("sub/b.h", 0), ("sub/c.txt", 0), ("sub", 0), ("sub", 0o444)]
)
def test_an_unreadable_source_keeps_its_old_port(hipwright, refused, tmp_path, name, mode):
    make(tmp_path / "src", {"a.h": "", "sub/b.h": CUDA, "sub/c.txt": "c"})
    hipwright("translate", "src", "-o", "out")
    make(
        tmp_path / "src",
        {"a.h": CUDA, "sub/c.txt": "changed"} if "c.txt" in name else {"a.h": CUDA},
    )
    (tmp_path / "src" / name).chmod(mode)
    assert name in refused("translate", "src", "-o", "out")
    assert read(tmp_path / "out") == {"a.h": HIP, "sub/b.h": HIP, "sub/c.txt": "c"}


@pytest.mark.parametrize("place", PLACES)
def test_loops_of_links_among_the_sources(hipwright, tmp_path, place):
    includes = '#include "self.h"\n#include "ping/x.h"\n#include "here/here/a.h"\n'
    make(tmp_path, {"src/a.h": includes + CUDA, "far/b.h": CUDA, "farther/c.h": CUDA})
    links = {"self.h": "self.h", "ping": "pong", "pong": "ping", "here": ".", "far": "../far"}
    for name, target in links.items():
        (tmp_path / "src" / name).symlink_to(target)
    (tmp_path / "far/on").symlink_to("../farther")
    (tmp_path / "farther/back").symlink_to("../far")
    before = read(tmp_path)
    hipwright("translate", "src", *PLACES[place])
    expected = {name: f"-> {target}" for name, target in links.items()} | {"a.h": includes + HIP}
    if place == "folder":
        del expected["far"]
        assert read(tmp_path / "out") == expected | {"far/b.h": HIP, "far/on/c.h": HIP}
    else:
        assert read(tmp_path / "src") == expected
    hipwright("clean", ".")
    assert read(tmp_path, bookkeeping=True) == before


@pytest.mark.parametrize(
    "command",
    [
        "translate loop -o out",
        "translate a.h -o loop/x",
        "clean loop",
        "check a.h --report loop/r.json",
    ],
)
def test_a_loop_of_links_on_the_command_line(hipwright, tmp_path, command):
    make(tmp_path, {"a.h": CUDA})
    (tmp_path / "loop").symlink_to("loop")
    assert "Too many levels of symbolic links" in hipwright(*command.split(), status=2).stderr
    assert read(tmp_path, bookkeeping=True) == {"a.h": CUDA, "loop": "-> loop"}


DAMAGE = {
    "empty": lambda path: path.write_text(""),
    "zeros": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "conflict": lambda path: path.write_text("<<<<<<< HEAD\n" + path.read_text()),
    "deep": lambda path: path.write_text("[" * 1_000_000),
    "hash": lambda path: path.write_text(
        path.read_text().replace('"original": "', '"original": "/')
    ),
    "folder": lambda path: (path.unlink(), path.mkdir()),
    "pipe": lambda path: (path.unlink(), os.mkfifo(path)),
    "loop": lambda path: (path.unlink(), path.symlink_to(path.name)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_manifest_costs_no_original(hipwright, tmp_path, damage):
    make(tmp_path / "src", {"a.h": CUDA})
    hipwright("translate", "src", "--in-place")
    manifest = tmp_path / "src" / MANIFEST
    shutil.copy(manifest, tmp_path / "whole")
    DAMAGE[damage](manifest)
    before = read(tmp_path, bookkeeping=True)
    for command in (["translate", "src", "--in-place"], ["clean", "src"]):
        assert MANIFEST in hipwright(*command, "--force", status=2).stderr
        assert read(tmp_path, bookkeeping=True) == before
    (manifest.rmdir if damage == "folder" else manifest.unlink)()
    shutil.move(tmp_path / "whole", manifest)
    hipwright("clean", "src")
    assert read(tmp_path, bookkeeping=True) == {"src/a.h": CUDA}


@pytest.mark.parametrize("journal", ["", "\0" * 99, "[]\n{}\n1\n", '{"path": "../src/a.h"}\n'])
def test_a_damaged_journal_is_passed_over(hipwright, tmp_path, journal):
    make(tmp_path, {"src/a.h": CUDA, f"out/{JOURNAL}": journal})
    hipwright("translate", "src", "-o", "out")
    kept = {f"out/{name}" for name in ("a.h", MANIFEST, PRISTINE)}
    assert set(read(tmp_path, bookkeeping=True)) == {"src/a.h", *kept}


def test_a_damaged_original_is_not_restored_or_ported(hipwright, tmp_path):
    make(tmp_path, {"a.h": CUDA})
    hipwright("translate", ".", "--in-place")
    next(tmp_path.glob(".hipwright-originals/*")).write_text("cudaStream_t rotten;")
    for command in (["clean", "."], ["translate", ".", "--in-place"]):
        assert "has changed" in hipwright(*command, status=2).stderr
        assert read(tmp_path) == {"a.h": HIP}


@pytest.mark.parametrize("place", PLACES)
def test_runs_into_one_folder_leave_the_work_of_one(hipwright, tmp_path, place):
    sources = {f"{i}.h": f"int a{i} = __CUDA_ARCH__;\n{NEEDS_SUPPORT}" for i in range(40)}
    make(tmp_path / "src", sources)
    command = [PROGRAM, "translate", "src", "-q", *PLACES[place]]
    runs = [subprocess.Popen([*command, f"--cuda-arch={n}"], cwd=tmp_path) for n in (600, 700, 900)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    ports = read(tmp_path / ("out" if place == "folder" else "src"))
    assert len({ports[name].split("=")[1] for name in sources}) == 1
    hipwright("clean", ".")
    assert read(tmp_path / "src", bookkeeping=True) == sources and not (tmp_path / "out").exists()


def test_a_port_that_appears_during_a_run_is_not_taken_for_an_original(hipwright, tmp_path):
    """The second run reads the port before it can see the manifest that says what that is."""
    original = '#include "b.h"\ncuComplex c;\n' + CUDA
    make(tmp_path / "src", {"a.h": original, "b.h": "struct cuComplex {};\n"})
    hipwright("translate", "src", "--in-place")
    make(tmp_path / "src", {"b.h": ""})
    shutil.move(tmp_path / "src" / MANIFEST, tmp_path)
    lock = os.open(tmp_path / "src", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    run = subprocess.Popen([PROGRAM, "translate", "src", "--in-place"], cwd=tmp_path)
    while run.poll() is None and f" {run.pid} " not in Path("/proc/locks").read_text():
        time.sleep(0.01)
    shutil.move(tmp_path / MANIFEST, tmp_path / "src")
    os.close(lock)
    assert run.wait() == 0
    hipwright("clean", "src")
    assert read(tmp_path / "src", bookkeeping=True) == {"a.h": original, "b.h": ""}


def test_a_run_in_place_reads_nothing_before_its_turn(tmp_path):
    make(tmp_path / "src", {"a.h": "int old;\n"})
    lock = os.open(tmp_path / "src", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    run = subprocess.Popen([PROGRAM, "translate", "src", "--in-place"], cwd=tmp_path)
    while run.poll() is None and f" {run.pid} " not in Path("/proc/locks").read_text():
        time.sleep(0.01)
    make(tmp_path / "src", {"a.h": CUDA})
    os.close(lock)
    assert run.wait() == 0 and read(tmp_path / "src") == {"a.h": HIP}


def test_a_pipe_is_no_source():
    run = subprocess.run([PROGRAM, "translate", "/dev/stdin"], input=b"", capture_output=True)
    assert run.returncode == 2 and b"neither a file nor a folder" in run.stderr


def test_more_folders_in_place_than_descriptors(hipwright, tmp_path):
    make(tmp_path, {f"{i}/a.h": CUDA for i in range(70)})
    few = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))  # noqa: E731
    hipwright("translate", "--in-place", *range(70), preexec_fn=few)
    assert set(read(tmp_path).values()) == {HIP}
