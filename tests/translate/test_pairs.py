"""cases/NAME.cu ports to NAME.expected, with the messages in NAME.messages if there are any."""

import re
import shutil
from pathlib import Path

import pytest
from ports import messages_of, new_warnings, nvcc
from toolchain import CASES, ROOT, compile_hip, needs_rocm_headers, rocm_5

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
    hipwright("translate", "once", "-o", "twice", status=1)
    files = [path for path in (tmp_path / "once").rglob("*") if path.is_file()]
    assert len(files) > len(ALL)
    for path in files:
        again = tmp_path / "twice" / path.relative_to(tmp_path / "once")
        assert again.read_text() == path.read_text(), path.name


@pytest.mark.slow
@pytest.mark.parametrize("name", ALL)
def test_the_input_is_real_cuda(tmp_path, name):
    """What is refused includes clusters, and kernels that launch kernels."""
    flags = (
        ["-arch=sm_80"]
        if name in PORTABLE
        else ["-gencode=arch=compute_90a,code=sm_90a", "-rdc=true"]
    )
    messages_of([nvcc(), *flags, "-std=c++17", "-c", PAIRS / f"{name}.cu", "-o", tmp_path / "o"])


@pytest.mark.slow
@pytest.mark.parametrize("name", PORTABLE)
def test_the_port_compiles_with_no_new_warning(hipwright, tmp_path, name):
    output, _ = port(hipwright, tmp_path, PAIRS / f"{name}.cu")
    needs_rocm_headers(output)
    assert new_warnings(output, PAIRS / f"{name}.cu") == []


@pytest.mark.slow
def test_a_new_warning_is_noticed_and_the_programs_own_stay(hipwright, tmp_path):
    source = tmp_path / "a.cu"
    source.write_text("[[nodiscard]] int own();\nvoid f() { own(); }\nvoid g() { cudaFree(0); }\n")
    hipwright("translate", source, "-o", "out")
    output, quiet = tmp_path / "out/a.cu", tmp_path / "quiet.cu"
    quiet.write_text("")
    assert [re.search(r":(\d):", text)[1] for text in new_warnings(output, quiet)] == ["2"]
    output.write_text(output.read_text().partition("\n")[2])
    assert [re.search(r":(\d):", text)[1] for text in new_warnings(output, source)] == ["3"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["branches", "launches", "meanings", "scopes"])
def test_the_port_for_rocm_5_compiles(hipwright, tmp_path, name):
    """The other cases name what is newer than 5.2, or libraries."""
    hipwright("translate", PAIRS / f"{name}.cu", "-o", "out", "--rocm", "5.2")
    compile_hip(tmp_path / f"out/{name}.cu", rocm=rocm_5())


def test_only_ports_for_rocm_5_carry_anything_for_it(hipwright, tmp_path):
    def mentions(*options):
        sources = [PAIRS, CASES, ROOT / "tests/support/cases"]
        hipwright("translate", *sources, "-o", "out", *options, status=1)
        files = [p for p in (tmp_path / "out").rglob("*") if p.suffix in (".cu", ".h")]
        return {p.name for p in files if re.search(r"rocm5_|hw_halves|ROCm 5", p.read_text())}

    headers = {f"rocm5_{name}.h" for name in ("bfloat16", "blas", "half", "pointers")}
    assert mentions("--rocm", "5.7") > headers
    assert mentions() == mentions("--rocm", "6.0") == set()


@pytest.mark.slow
def test_standard_output_embeds_its_support_and_keeps_line_numbers(hipwright, tmp_path):
    single = tmp_path / "single.cu"
    single.write_text(hipwright("translate", PAIRS / "calls.cu").stdout)
    assert "#ifndef HW_SUPPORT_RUNTIME_H" in single.read_text()
    assert hipwright("translate", single).stdout == single.read_text()
    compile_hip(single)
