"""A run is stopped at each system call that changes a folder. Every file is whole, old or new, and
the next run repairs the rest."""

import re
import shutil
import signal
import subprocess
from collections import Counter

import pytest
from conftest import PROGRAM
from trees import CUDA, NEEDS_SUPPORT, make, read

CALLS = "openat,write,fchmod,fsync,renameat,mkdir,mkdirat,symlinkat,unlinkat,rmdir"
SOURCES = {"a.h": CUDA + "int a = __CUDA_ARCH__;\n", "sub/b.h": NEEDS_SUPPORT, "old/c.txt": "c"}
TO_FOLDER = ["translate", "src", "-o", "out", "-qj1"]
IN_PLACE = ["translate", "src", "--in-place", "-qj1"]

# The run before, if any, and the one to stop.
RUNS = {
    "first": (None, TO_FOLDER),
    "again": (TO_FOLDER, [*TO_FOLDER, "--cuda-arch=700", "--exclude=old", "--exclude=sub"]),
    "clean": (TO_FOLDER, ["clean", "out"]),
    "in-place": (None, IN_PLACE),
    "in-place-again": (IN_PLACE, [*IN_PLACE, "--cuda-arch=700"]),
    "restore": (IN_PLACE, ["clean", "src"]),
    "report": (None, ["check", "src", "-qj1", "--report", "report.json"]),
}


class Trial:
    """Runs one command again and again on fresh copies of the folder `start`."""

    def __init__(self, root, command, program=PROGRAM):
        if (
            not shutil.which("strace")
            or subprocess.run(["strace", "-o/dev/null", "true"]).returncode
        ):
            pytest.skip("needs strace, and the right to trace")
        self.start, self.folder = root / "start", root / "trial"
        self.program, self.command = program, command
        self.before = read(self.start)
        assert self.run(f"--trace={CALLS}").returncode == 0
        self.log = (root / "log").read_text()
        self.after = read(self.folder, bookkeeping=True)

    def run(self, *options):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.start, self.folder, symlinks=True)
        command = ["strace", "-o../log", *options, self.program, *self.command]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def moments(self):
        """Each call that changes something, as its name and its number among its namesakes."""
        counts, found = Counter(), []
        for call, rest in re.findall(r"^(\w+)\((.*)", self.log, re.MULTILINE):
            counts[call] += 1
            reads = "O_CREAT" not in rest if call == "openat" else rest.startswith("2, ")
            if not reads and " = -1 E" not in rest:
                found.append((call, counts[call]))
        assert len(found) >= 3
        return found

    def stop(self, call, number, how):
        return self.run(f"--trace={call}", f"--inject={call}:{how}:when={number}")

    def check_whole(self, moment):
        now = read(self.folder)
        for name in {*now, *self.before}:
            assert now.get(name) in (self.before.get(name), self.after.get(name), None), moment
            assert name in now or name not in self.before or name not in self.after, moment


class NamedTrial(Trial):
    """A trial of one of RUNS."""

    def __init__(self, hipwright, root, name):
        earlier, command = RUNS[name]
        make(root / "start/src", SOURCES)
        (root / "start/src/link.h").symlink_to("a.h")
        self.hipwright, self.sources = hipwright, read(root / "start")
        if earlier:
            hipwright(*earlier, cwd=root / "start")
        super().__init__(root, command)

    def check_repair(self, moment):
        """The same command finishes the work. An empty output folder may be left of `clean`."""
        if (self.folder / self.command[1]).exists():
            self.hipwright(*self.command, cwd=self.folder)
        assert self.files() == self.after, moment

    def check_clean(self, moment):
        self.hipwright("clean", ".", cwd=self.folder)
        assert self.files() == self.sources, moment

    def files(self):
        found = read(self.folder, bookkeeping=True)
        return {name: text for name, text in found.items() if (name, text) != ("out", None)}


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_a_kill_at_any_moment(hipwright, tmp_path, name):
    trial = NamedTrial(hipwright, tmp_path, name)
    for moment in trial.moments():
        assert trial.stop(*moment, "signal=KILL").returncode == -signal.SIGKILL, moment
        trial.check_whole(moment)
        trial.check_repair(moment)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["first", "in-place", "in-place-again"])
def test_clean_undoes_a_killed_run(hipwright, tmp_path, name):
    trial = NamedTrial(hipwright, tmp_path, name)
    for moment in trial.moments():
        trial.stop(*moment, "signal=KILL")
        trial.check_clean(moment)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["first", "in-place", "restore", "report"])
def test_no_space_at_any_moment(hipwright, tmp_path, name):
    trial = NamedTrial(hipwright, tmp_path, name)
    for moment in trial.moments():
        # Removing takes no space, and GLib tries mkdir twice.
        if moment[0] not in ("unlinkat", "rmdir", "mkdir"):
            result = trial.stop(*moment, "error=ENOSPC")
            assert result.returncode == 2 and "No space left" in result.stderr, moment
            trial.check_whole(moment)
            trial.check_repair(moment)
