"""All tests of a run share one cache, which starts empty."""

import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, worker_id, monkeypatch):
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "emulator-cache"
    monkeypatch.setenv("HIPWRIGHT_CACHE", str(folder))
    return folder
