"""Faults around patches, maps and the stand-ins. A command that holds the only copy of something is
stopped at each system call that changes a folder: nothing is lost, and the next run finishes."""

import signal
import subprocess

import pytest
from conftest import PROGRAM
from trees import CUDA, HIP, make, read

from .test_interruptions import Trial
from .test_limits import capped

TRANSLATE = ["translate", "src", "-o", "out", "--patches", "p", "-qj1"]
SAVE = ["patch", "save", "out", "--patches", "p", "--name", "mine"]
RESOLVE = ["patch", "resolve", "src", "--patches", "p", "-j1"]
STOPS = ["signal=KILL", "error=ENOSPC"]


class PreparedTrial(Trial):
    """A trial that starts from what the test has prepared."""

    def stops(self, how):
        """Yields after each stop, once the files have been seen to be whole."""
        for moment in self.moments():
            if how == "error=ENOSPC" and moment[0] in ("unlinkat", "rmdir", "mkdir"):
                continue
            result = self.stop(*moment, how)
            if how == "signal=KILL":
                assert result.returncode == -signal.SIGKILL, moment
            else:
                assert result.returncode == 2 and "No space left" in result.stderr, moment
            self.check_whole(moment)
            yield moment

    def repeat(self):
        command = [self.program, *self.command]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr


def prepare(hipwright, start, action):
    """Returns the port that the patches must give once `action` has been carried out."""
    make(start, {"src/a.h": "int a;\n" + CUDA, "p/series": "version 1\n"})
    hipwright(*TRANSLATE, cwd=start)
    make(start, {"out/a.h": "int mine;\n" + HIP, "out/new.h": "new\n"})
    if action is SAVE:
        return read(start / "out")
    hipwright(*SAVE, cwd=start)
    make(start, {"src/a.h": "int b;\n" + CUDA + "int z;\n"})
    port = {"a.h": "int mine;\n" + HIP + "int z;\n", "new.h": "new\n"}
    hipwright(*RESOLVE, cwd=start, status=1)
    next(start.glob("p/resolving/*/a.h")).write_text(port["a.h"])
    return port


@pytest.mark.slow
@pytest.mark.parametrize(
    ("action", "how"),
    [(SAVE, STOPS[0]), (SAVE, STOPS[1]), (RESOLVE, STOPS[0])],
    ids=["save-killed", "save-no-space", "resolve-killed"],
)
def test_no_hand_edit_is_lost(hipwright, tmp_path, action, how):
    port = prepare(hipwright, tmp_path / "start", action)
    trial = PreparedTrial(tmp_path, action)
    for moment in trial.stops(how):
        trial.repeat()
        hipwright(*TRANSLATE, cwd=trial.folder)
        assert read(trial.folder / "out") == port, moment


@pytest.mark.slow
@pytest.mark.parametrize("how", STOPS)
def test_hipify_perl_in_place_keeps_the_original(tmp_path, how):
    make(tmp_path / "start", {"a.h": CUDA})
    (tmp_path / "hipify-perl").symlink_to(PROGRAM)
    trial = PreparedTrial(tmp_path, ["-inplace", "a.h"], tmp_path / "hipify-perl")
    for moment in trial.stops(how):
        trial.repeat()
        assert read(trial.folder, bookkeeping=True) == {"a.h": HIP, "a.h.prehip": CUDA}, moment


@pytest.mark.parametrize(
    ("option", "name", "size"), [("--map=m", "m", 16), ("--patches=.", "x.patch", 256)]
)
def test_a_huge_map_or_patch_is_not_read(hipwright, tmp_path, option, name, size):
    make(tmp_path, {"src/a.h": CUDA})
    with open(tmp_path / name, "wb") as file:
        file.truncate(8 << 30)
    said = hipwright("check", "src", option, status=2, preexec_fn=capped).stderr
    assert f"{name} is larger than {size} MiB" in said


def test_saves_into_one_series_take_turns(hipwright, tmp_path):
    names = [f"{i}.h" for i in range(4)]
    make(tmp_path, {f"src/{name}": f"int a{name[0]};\n" for name in names} | {"p/series": ""})
    hipwright(*TRANSLATE)
    make(tmp_path / "out", {name: f"int mine{name[0]};\n" for name in names})
    saves = [subprocess.Popen([PROGRAM, *SAVE, "--include", name], cwd=tmp_path) for name in names]
    assert [save.wait() for save in saves] == [0] * len(names)
    hipwright(*TRANSLATE, "-o", "fresh")
    assert read(tmp_path / "fresh") == {name: f"int mine{name[0]};\n" for name in names}


def test_hunks_that_fit_nowhere_take_linear_time(hipwright, tmp_path):
    def lines(i, middle):
        return [f"int a{i};\n", f"int b{i};\n", middle, f"int c{i};\n", f"int d{i};\n"]

    def hunk(i):
        first, second, _, third, last = lines(i, "")
        return f"@@ -{5 * i + 1},5 +{5 * i + 1},5 @@\n {first} {second}-old\n+new\n {third} {last}"

    count = 20_000
    make(tmp_path, {"src/a.h": "".join("".join(lines(i, "other\n")) for i in range(count))})
    make(tmp_path, {"p/1.patch": "--- a/a.h\n+++ b/a.h\n" + "".join(map(hunk, range(count)))})
    said = hipwright("check", "src", "--patches=p", "-j1", status=1, preexec_fn=capped).stderr
    assert said.count("HW5001") == count
