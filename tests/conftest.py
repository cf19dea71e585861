"""Fixtures for every test, and the closing line of a run."""

import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(__file__).resolve().parent.parent / "build/bin/hipwright"


@pytest.fixture
def hipwright(tmp_path):
    """Runs the program in the test's own folder; `status` is the exit status to expect."""

    def run(*args, status=0, **options):
        options = {"cwd": tmp_path, "text": True, "errors": "replace", "timeout": 300} | options
        result = subprocess.run([PROGRAM, *map(str, args)], capture_output=True, **options)
        assert status is None or result.returncode == status, result.stdout + result.stderr
        return result

    return run


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
        )
        print(f"{passed} passed, {failed + errors} failed, {skipped} skipped")


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, worker_id, monkeypatch):
    """All tests of a run share one cache, which starts empty."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "cache"
    monkeypatch.setenv("HIPWRIGHT_CACHE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def misuse_of_glib_is_fatal(monkeypatch):
    monkeypatch.setenv("G_DEBUG", "fatal-criticals")
