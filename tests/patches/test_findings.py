"""Which findings a patch settles."""

import re

import pytest

HEADER = "#include <nvml.h>\n"
CALL = "    cudaEGLStreamConsumerConnect(0, 0);\n"
ASSEMBLY = '    asm volatile(\n        "pmevent 1;"\n    );\n'
SOURCE = f"{HEADER}__global__ void f() {{\n{CALL}    __syncwarp();\n{ASSEMBLY}}}\n"
ALL = {"header", "call", "assembly"}


def errors(said):
    names = {"1": "header", "3": "call", "5": "assembly"}
    return {names[line] for line in re.findall(r"a\.cu:(\d+):\d+: error", said)}


@pytest.mark.parametrize(
    "old, new, settled",
    [
        (HEADER, "", "header"),
        (HEADER, "// " + HEADER, "header"),
        (HEADER, f"#ifndef __HIP_PLATFORM_AMD__\n{HEADER}#endif\n", "header"),
        (HEADER, "#include <nvml.h> // still\n", None),
        (CALL, "    mine();\n", "call"),
        (CALL, f"#if 0\n{CALL}#endif\n", "call"),
        (CALL, f"/*\n{CALL}*/\n", "call"),
        (CALL, f"#ifdef MAYBE\n{CALL}#endif\n", None),
        (CALL, f"    before();\n{CALL}    after();\n", None),
        (CALL, "    if (true) " + CALL, None),
        (CALL, CALL.rstrip() + " // HW1001: ours\n", "call"),
        ("pmevent 1;", "s_nop 0", "assembly"),
        ("    asm", "\tasm", None),
        (
            ASSEMBLY,
            f"#ifdef __HIP_PLATFORM_AMD__\n    mine();\n#else\n{ASSEMBLY}#endif\n",
            "assembly",
        ),
    ],
)
def test_one_edit(project, old, new, settled):
    project.write({"src/a.cu": SOURCE})
    assert errors(project.translate(status=1)) == ALL
    project.edit("hip/a.cu", old, new)
    project.save()
    assert errors(project.translate(status=1)) == ALL - {settled}


def test_a_run_is_clean_once_all_is_settled_and_not_after_a_new_finding(project):
    project.write({"src/a.cu": SOURCE + project.kernel("a"), "src/gone.cu": SOURCE})
    project.translate(status=1)
    for text in (HEADER, CALL, ASSEMBLY):
        project.edit("hip/a.cu", text, "")
    (project.root / "hip/gone.cu").unlink()
    project.save()
    assert "no errors" in project.translate()
    project.hipwright("check", "src", "--patches", "patches")
    project.edit("src/a.cu", "    a[9] = 9;\n", CALL)
    assert re.findall(r"(\S+): error", project.translate(status=1)) == ["src/a.cu:19:5"]


def test_findings_move_with_a_renamed_file(project):
    project.write({"src/a.cu": SOURCE})
    project.translate(status=1)
    (project.root / "hip/a.cu").rename(project.root / "hip/a.hip")
    project.save()
    assert errors(project.translate(status=1)) == ALL


@pytest.mark.parametrize("command", ["translate src -o hip", "translate src/a.cu", "check src"])
def test_reports_have_the_findings_after_patching_and_the_conflicts(project, command):
    def codes(status):
        options = [f"--report=patches/report.{kind}" for kind in ("json", "html")]
        project.hipwright(*command.split(), "--patches", "patches", *options, status=status)
        return set(re.findall(r"HW\d{4}", project.text("patches/report.json")))

    project.write({"src/a.cu": HEADER + CALL + project.kernel("a")})
    project.translate(status=1)
    project.edit("hip/a.cu", HEADER, "")
    project.edit("hip/a.cu", "a[8] = 8;", "one();\n    two();\n    three();")
    project.save()
    assert codes(1) == {"HW1001"}
    project.edit("src/a.cu", "a[8] = 8", "a[8] = 9")
    assert "HW5001" in codes(1)
    project.write({"patches/series": "version 9\n"})
    assert codes(2) == set() and "newer hipwright" in project.text("patches/report.json")
