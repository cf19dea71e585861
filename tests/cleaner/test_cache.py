"""The cache's limit, and `clean --cache`."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PROGRAM
from emulator.support import needs_cuda
from trees import CUDA, make

DAY = 24 * 60 * 60


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPWRIGHT_CACHE", str(tmp_path / "cache"))
    (tmp_path / "cache/v1").mkdir(parents=True)
    return tmp_path / "cache/v1"


def add(entries, number, days_ago, suffix=".o"):
    """An entry of 1 MiB."""
    path = entries / f"{number:032x}{suffix}"
    make(entries, {f"{path.name}/file" if suffix == ".toolkit" else path.name: os.urandom(1 << 20)})
    os.utime(path, (time.time() - days_ago * DAY,) * 2)
    return path


def grow(hipwright, tmp_path):
    """A run of many files notes what it has looked at in the cache."""
    make(tmp_path / "src", {f"{i}.h": CUDA for i in range(70)})
    time.sleep(0.02)
    return hipwright("translate", "src", "-o", "out")


def test_the_entries_used_longest_ago_go_first(hipwright, tmp_path, entries, monkeypatch):
    old = [add(entries, days, days) for days in (4, 9, 1, 7, 2, 8, 3, 6)]
    make(entries, {"notes.txt": "mine"})
    monkeypatch.setenv("HIPWRIGHT_CACHE_SIZE", "6M")
    grow(hipwright, tmp_path)
    assert sorted(int(path.stem, 16) for path in old if path.exists()) == [1, 2, 3, 4]
    assert (entries / "notes.txt").exists() and list(entries.glob("*.stamps"))


def test_nothing_goes_below_the_limit(hipwright, tmp_path, entries, monkeypatch):
    old = [add(entries, days, 1000) for days in range(5)]
    monkeypatch.setenv("HIPWRIGHT_CACHE_SIZE", "6M")
    grow(hipwright, tmp_path)
    assert all(path.exists() for path in old)


def test_toolkit_roots_outlast_the_limit(hipwright, tmp_path, entries, monkeypatch):
    recent, abandoned = add(entries, 1, 80, ".toolkit"), add(entries, 2, 100, ".toolkit")
    monkeypatch.setenv("HIPWRIGHT_CACHE_SIZE", "1K")
    grow(hipwright, tmp_path)
    assert recent.exists() and not abandoned.exists()


def test_a_limit_that_is_no_size_is_named(hipwright, tmp_path, entries, monkeypatch):
    old = add(entries, 1, 5)
    monkeypatch.setenv("HIPWRIGHT_CACHE_SIZE", "plenty")
    assert "HIPWRIGHT_CACHE_SIZE takes a size" in grow(hipwright, tmp_path).stderr
    assert old.exists()


def test_clean_empties_the_cache(hipwright, entries):
    toolkit = Path(hipwright("cc", "--toolkit").stdout.strip())
    old = add(entries, 1, 5)
    make(entries, {"notes.txt": "mine"})
    assert "to remove" in hipwright("clean", "--cache", "--dry-run").stderr
    assert toolkit.exists() and old.exists()
    hipwright("clean", "--cache", "out", status=2)
    hipwright("clean", "--cache")
    assert sorted(path.name for path in entries.iterdir()) == ["notes.txt", "usage"]
    assert hipwright("cc", "--toolkit").stdout.strip() == str(toolkit) and toolkit.exists()


def test_what_a_running_process_has_used_stays(hipwright, tmp_path, entries):
    toolkit = Path(hipwright("cc", "--toolkit").stdout.strip())
    os.utime(toolkit, (time.time() - DAY,) * 2)
    old = add(entries, 1, 5)
    make(tmp_path, {"a.c": "int a;\n", "slow-cc": "#!/bin/sh\necho started\nread line\n"})
    (tmp_path / "slow-cc").chmod(0o755)
    command = [PROGRAM, "cc", "-ccbin", "./slow-cc", "-c", "a.c"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as compiler:
        assert compiler.stdout.readline() == b"started\n"
        assert "a running hipwright may need" in hipwright("clean", "--cache").stderr
        assert toolkit.exists() and not old.exists()
    hipwright("clean", "--cache")
    assert not toolkit.exists()


def without_privileges(*arguments):
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    return subprocess.run([*drop, PROGRAM, *arguments], capture_output=True, text=True)


def test_read_only_folders_in_an_entry_go_too(entries):
    make(entries, {f"{1:032x}.copies/modules/file": "text"})
    (entries / f"{1:032x}.copies/modules").chmod(0o555)
    assert without_privileges("clean", "--cache").returncode == 0
    assert os.listdir(entries) == ["usage"]


@pytest.mark.parametrize(
    "others, complaint", [({}, "Permission denied"), ({"usage": ""}, "could not be removed")]
)
def test_a_read_only_cache_is_not_called_clean(entries, others, complaint):
    old = add(entries, 1, 5)
    make(entries, others)
    entries.chmod(0o555)
    result = without_privileges("clean", "--cache")
    entries.chmod(0o755)
    assert result.returncode == 2 and complaint in result.stderr and old.exists()


@pytest.mark.slow
@needs_cuda
def test_a_read_only_cache_serves_what_it_has(hipwright, tmp_path, cache):
    make(tmp_path, {"a.cu": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"})
    hipwright("run", tmp_path / "a.cu")
    (cache / "v1").chmod(0o555)
    result = without_privileges("run", tmp_path / "a.cu")
    (cache / "v1").chmod(0o700)
    assert result.returncode == 0, result.stderr
