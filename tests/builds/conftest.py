"""These tests share the cache of the emulator's, and start from a plain environment."""

import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, worker_id, monkeypatch):
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "emulator-cache"
    monkeypatch.setenv("HIPWRIGHT_CACHE", str(folder))
    monkeypatch.setenv("HIPWRIGHT_ARCH", "gfx90a")
    for name in ["HIPWRIGHT_DEVICE", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"]:
        monkeypatch.delenv(name, raising=False)
    return folder
