"""cases/NAME.cu ports to NAME.expected, with the messages in NAME.messages if there are any."""

import shutil
from pathlib import Path

import pytest
from toolchain import CASES, compile_hip, compile_with_nvcc, needs_rocm_headers

PAIRS = Path(__file__).parent / "cases"
ALL = sorted(path.stem for path in PAIRS.glob("*.cu"))
PORTABLE = [name for name in ALL if not name.startswith("refused")]


def port(hipwright, tmp_path, source, status=0):
    shutil.copy(source, tmp_path)
    result = hipwright("translate", "-q", source.name, "-o", "out", status=status)
    return tmp_path / "out" / source.name, result.stderr


@pytest.mark.parametrize("name", ALL)
def test_port_and_messages(hipwright, tmp_path, name):
    output, messages = port(hipwright, tmp_path, PAIRS / f"{name}.cu", int(name not in PORTABLE))
    expected = PAIRS / f"{name}.messages"
    assert output.read_text() == (PAIRS / f"{name}.expected").read_text()
    assert messages == (expected.read_text() if expected.exists() else "")


def test_a_port_is_its_own_port(hipwright, tmp_path):
    hipwright("translate", PAIRS, CASES, "-o", "once", status=1)
    for bookkeeping in tmp_path.glob("once/.hipwright-*"):
        bookkeeping.unlink()
    hipwright("translate", "once", "-o", "twice", status=None)
    files = [path for path in (tmp_path / "once").rglob("*") if path.is_file()]
    assert len(files) > len(ALL)
    for path in files:
        again = tmp_path / "twice" / path.relative_to(tmp_path / "once")
        assert again.read_text() == path.read_text(), path.name


@pytest.mark.slow
@pytest.mark.parametrize("name", PORTABLE)
def test_the_input_is_real_cuda(tmp_path, name):
    compile_with_nvcc(PAIRS / f"{name}.cu", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", PORTABLE)
def test_the_port_compiles(hipwright, tmp_path, name):
    output, _ = port(hipwright, tmp_path, PAIRS / f"{name}.cu")
    needs_rocm_headers(output)
    compile_hip(output)


@pytest.mark.slow
def test_standard_output_embeds_its_support_and_keeps_line_numbers(hipwright, tmp_path):
    single = tmp_path / "single.cu"
    single.write_text(hipwright("translate", PAIRS / "calls.cu").stdout)
    assert "#ifndef HW_SUPPORT_RUNTIME_H" in single.read_text()
    assert hipwright("translate", single).stdout == single.read_text()
    compile_hip(single)
