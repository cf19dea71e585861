"""The plug-in that tells `verify` where each test begins and ends, and what came of it."""

import ctypes
import os
import random
import sys
from pathlib import Path
from typing import Any

CHANNEL = "HIPWRIGHT_CHANNEL"


class Marks:
    def __init__(self) -> None:
        own = Path(__file__).resolve().parents[3]
        self.runtime = ctypes.CDLL(str(own / "libhipwright-emulator.so"))
        # The runtime takes the variable for itself, but programs that tests start need it too.
        os.putenv(CHANNEL, os.environ[CHANNEL])
        self.done = set(Path(os.environ["HIPWRIGHT_DONE_TESTS"]).read_bytes().split(b"\0"))
        self.outcome = self.printed = ""

    def pytest_collection_finish(self, session: Any) -> None:
        session.items[:] = [item for item in session.items if encoded(item.nodeid) not in self.done]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.outcome = "passed"
        seed_all()
        self.runtime.hw_emu_begin_test(encoded(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.outcome != "failed" and not report.passed:
            self.outcome = report.outcome
        self.printed = report.capstdout

    def pytest_runtest_logfinish(self) -> None:
        self.runtime.hw_emu_end_test(encoded(self.outcome), encoded(self.printed))


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def seed_all() -> None:
    """Both sides must draw the same numbers, whichever test they start from."""
    random.seed(0)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(0)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)


MARKS = Marks() if CHANNEL in os.environ and "HIPWRIGHT_DONE_TESTS" in os.environ else None


def pytest_configure(config: Any) -> None:
    if MARKS:
        del os.environ["HIPWRIGHT_DONE_TESTS"]
        seed_all()
        config.pluginmanager.register(MARKS)
