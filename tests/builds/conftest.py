"""These tests start from a plain environment."""

import pytest
from toolchain import default_gpu


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    monkeypatch.setenv("HIPWRIGHT_ARCH", default_gpu())
    for name in ["HIPWRIGHT_DEVICE", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"]:
        monkeypatch.delenv(name, raising=False)
