"""These tests start from a plain environment."""

import pytest


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    monkeypatch.setenv("HIPWRIGHT_ARCH", "gfx90a")
    for name in ["HIPWRIGHT_DEVICE", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"]:
        monkeypatch.delenv(name, raising=False)
