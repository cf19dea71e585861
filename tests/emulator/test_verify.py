"""`hipwright verify` on ports that are wrong in one way each, and on their correct versions."""

import json
import re
import xml.etree.ElementTree as xml

import pytest
from emulator.support import CASES, needs_cuda
from toolchain import needs_rocm_headers

pytestmark = [pytest.mark.slow, needs_cuda]
ORIGINAL = CASES / "pairs/kernels.cu"


def renamed(text):
    text = text.replace("cuda_runtime", "hip/hip_runtime").replace("cuda_fp16", "hip/hip_fp16")
    return re.sub(r"_sync\(0xffffffff, ", "(", re.sub(r"\bcuda(?=[A-Z])", "hip", text))


@pytest.fixture
def verify(hipwright, tmp_path):
    port = "#include <hip/hip_runtime.h>\n" + renamed(ORIGINAL.read_text())
    (tmp_path / "broken.hip").write_text(port)
    (tmp_path / "fixed.hip").write_text("#define FIXED\n" + port)

    def verify(which, mode, *options, status):
        arguments = [ORIGINAL, "--port", f"{which}.hip", "--report", "r.json", *options, "--", mode]
        printed = hipwright("verify", *arguments, status=status).stdout
        report = json.loads((tmp_path / "r.json").read_text())
        return printed, {port["device"]: port for port in report["ports"]}

    return verify


@pytest.mark.parametrize(
    ("kernel", "at_wave32", "element", "kind"),
    [
        ("warp_sums", "agrees", 32, "int32"),
        ("odd_lanes", "agrees", 32, "int32"),
        ("guarded", "differs", 0, "int32"),
        ("pairs", "differs", None, "half"),
        ("records", "differs", 9 * 20 + 8, "int16"),
        ("disguised", "differs", 0, "float"),
    ],
)
def test_a_wrong_value_is_located(verify, kernel, at_wave32, element, kind):
    printed, ports = verify("broken", kernel, status=1)
    assert (ports["wave64"]["verdict"], ports["wave32"]["verdict"]) == ("differs", at_wave32)
    found = ports["wave64"]["difference"]
    assert (found["launch"], found["kernel"], found["buffer"]) == (2, kernel, "argument 2")
    assert found["type"] == kind
    assert element in (None, found["element"])
    assert found["original"] != found["port"]
    assert f"wave64: differs: launch 2, kernel {kernel}: argument 2, element" in printed
    assert f"the original has {found['original']}, the port has {found['port']}" in printed


@pytest.mark.parametrize(
    ("mode", "text"),
    [
        ("histogram", "kernel histogram: only the port has a race"),
        ("compact", "no order of the records matches"),
        ("overruns", "kernel overruns: the port stops: broken.hip"),
        ("extra_launch", "the original launches prepare, and the port copies 1024 bytes"),
        ("status", "the original exits with status 0, and the port exits with status 3"),
    ],
)
def test_other_differences_are_named(verify, mode, text):
    printed, ports = verify("broken", mode, status=1)
    assert [port["verdict"] for port in ports.values()] == ["differs", "differs"]
    assert text in printed


@pytest.mark.parametrize("kernel", ["warp_sums", "odd_lanes", "guarded", "histogram"])
def test_a_correct_port_agrees_exactly(verify, kernel):
    for port in verify("fixed", kernel, status=0)[1].values():
        assert (port["verdict"], port["launches"], port["copies"]) == ("agrees", 2, 1)
        assert port["bytes"]["compared"] > 3072
        assert port["bytes"]["within_tolerance"] == 0


@pytest.mark.parametrize("kernel", ["pairs", "records", "disguised"])
def test_floating_point_agrees_within_an_adjustable_tolerance(verify, kernel):
    assert verify("fixed", kernel, status=0)[1]["wave64"]["bytes"]["within_tolerance"] > 0
    assert "differs" in verify("fixed", kernel, "--tolerance", 0, status=1)[0]


def test_a_wider_tolerance_applies_to_its_type_alone(verify):
    verify("broken", "disguised", "--tolerance", "float=0.02", status=0)
    verify("broken", "disguised", "--tolerance", "half=0.02", status=1)
    verify("broken", "records", "--tolerance", 1, status=1)


def test_pointers_and_padding_are_counted(verify):
    skipped = verify("fixed", "records", status=0)[1]["wave64"]["bytes"]
    assert skipped["pointers"] == 3 * 256 * 8
    assert skipped["unwritten"] > 0


def test_the_port_is_not_blamed_for_the_originals_schedule(verify):
    printed, _ = verify("fixed", "compact", status=0)
    assert "in argument 2 of kernel compact; its records were compared in any order" in printed
    printed, ports = verify("fixed", "last_wins", status=1)
    assert ports["wave64"]["verdict"] == "not verified"
    assert "the original has a race in kernel last_wins" in printed


def test_without_a_kernel_nothing_agrees(verify):
    assert verify("fixed", "no_kernel", status=1)[0].count("not verified: no kernel ran") == 2


def test_a_port_that_hangs_is_not_verified(verify):
    printed, _ = verify("broken", "forever", "--device", "wave32", "--timeout", 3, status=1)
    assert printed == "wave32: not verified: the port runs out of time\n"


def test_the_junit_report_has_a_case_for_each_width(verify, tmp_path):
    verify("broken", "warp_sums", "--report", "r.xml", status=1)
    suite = xml.parse(tmp_path / "r.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "kernel warp_sums" in suite.find("testcase[@name='wave64']/failure").text
    assert suite.find("testcase[@name='wave32']/failure") is None


def test_libraries_are_compared_by_what_reaches_the_host(hipwright):
    needs_rocm_headers(CASES / "pairs/scan.hip")
    pair = ["verify", CASES / "pairs/scan.cu", "--port", CASES / "pairs/scan.hip"]
    assert hipwright(*pair).stdout.count("agrees: 1 launch, 1 copy to the host") == 2
    assert "element 19999 (int32)" in hipwright(*pair, "--", "short", status=1).stdout


def test_without_a_port_it_translates(hipwright):
    case = CASES.parent.parent / "cases/launch_nested_commas.cu"
    assert hipwright("verify", case).stdout.count("agrees") == 2


def test_an_original_that_clang_rejects_is_not_verified(hipwright, tmp_path):
    (tmp_path / "a.cu").write_text("int main() { return missing; }\n")
    result = hipwright("verify", "a.cu", status=1)
    assert "a.cu:1:21: error" in result.stderr
    assert "wave64: not verified: clang cannot build the original" in result.stdout


@pytest.mark.parametrize(
    "name, text",
    [
        ("settings.json", '{"version": 1, "program": "mine"}'),
        ("results.xml", '<?xml version="1.0"?><testsuites><testsuite name="mine"/></testsuites>'),
    ],
)
def test_a_report_replaces_no_file_of_the_users(hipwright, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    refused = hipwright("verify", ORIGINAL, "--report", name, status=2)
    assert "is not a report" in refused.stderr and not refused.stdout
    assert (tmp_path / name).read_text() == text
