"""The shell of the GitHub Actions example, on repositories of the test's own."""

import os
import re
import shutil
import subprocess
import textwrap

import pytest
from toolchain import ROOT, hipcc, run

EXAMPLE = ROOT / "examples/nightly"
STEP = r"- name: (.*)\n(?: {8}(?!run:).*\n)* {8}run: (?:\|\n((?: {10}.*\n)+)|(.*))"
STEPS = [
    (name, textwrap.dedent(block) or line)
    for name, block, line in re.findall(STEP, (EXAMPLE / "nightly.yml").read_text())
]
MAIN = """#include <string.h>
__global__ void fill(int *p) {
    p[threadIdx.x] = 1 + 1;
}
int main(int, char **argv) {
    int *p;
    cudaMalloc(&p, 64 * sizeof(int));
    fill<<<1, strcmp(argv[1], "small") ? 64 : 2>>>(p);
    return cudaDeviceSynchronize();
}
"""


class Night:
    def __init__(self, project):
        self.project = project
        project.write({"origin/test.cu": MAIN, "origin/Makefile": "test:\n\tnvcc test.cu -o $@\n"})
        project.git("init", "-q", cwd="origin")
        project.commit("origin")
        project.git("init", "-q", "--bare", "-b", "main", "remote")
        project.git("clone", "-q", "remote", "port")
        self.port = project.at(project.root / "port")
        shutil.copy(EXAMPLE / "hipwright.json", self.port.root)
        self.port.write({".gitignore": "/hip\n"})
        self.port.git("submodule", "add", project.root / "origin", "upstream")
        self.port.hipwright("translate")
        self.edit_port("1 + 1", "2")

    def edit_port(self, old, new):
        self.port.edit("hip/test.cu", old, new)
        self.port.hipwright("patch", "save", "--name", "edit")
        self.port.commit()
        self.port.git("push", "-q", "origin", "HEAD:main")

    def move(self, old, new):
        self.project.edit("origin/test.cu", old, new)
        self.project.commit("origin")
        return self.project.git("rev-parse", "HEAD", cwd="origin").decode().strip()

    def job(self, *names, **variables):
        """Runs steps in a fresh clone, and returns their exit statuses."""
        root = self.project.root
        shutil.rmtree(root / "job", ignore_errors=True)
        self.project.git("clone", "-q", "remote", "job")
        self.project.write({"config": '[protocol "file"]\nallow = always\n', "output": ""})
        variables |= {
            "PATH": f"{ROOT}/build/bin:{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": str(root / "config"),
            "HIPWRIGHT_CACHE": str(root / "cache"),
            "GITHUB_OUTPUT": str(root / "output"),
        }
        shell = ["bash", "-eo", "pipefail", "-c"]
        options = {"cwd": root / "job", "env": os.environ | variables}
        return [subprocess.run([*shell, dict(STEPS)[name]], **options).returncode for name in names]


@pytest.fixture
def night(project):
    return Night(project)


def test_every_step_passes_shellcheck():
    shutil.which("shellcheck") or pytest.skip("no shellcheck")
    assert len(STEPS) == (EXAMPLE / "nightly.yml").read_text().count(" run: ")
    scripts = "\n".join(script for _, script in STEPS)
    run(["shellcheck", "--shell=bash", "--severity=warning", "-"], input=scripts)


def test_a_good_night_moves_the_submodule_and_a_bad_one_shows_the_conflict(night, project):
    commit = night.move("int *p;", "int *p = 0;")
    assert night.job("Move upstream", "Replay the patches") == [0, 0]
    assert project.text("output") == f"commit={commit}\n"
    assert re.search(r"(?s)= 2;.*p = 0;", project.text("job/hip/test.cu"))
    for _ in range(2):
        assert night.job("Commit the move", COMMIT=commit) == [0]
    assert project.git("rev-parse", "main:upstream", cwd="remote").decode().strip() == commit
    assert project.git("rev-list", "--count", "main", cwd="remote") == b"2\n"
    night.move("1 + 1", "1 + 2")
    assert night.job("Move upstream", "Replay the patches", "Lay out the conflicts") == [0, 1, 0]
    assert len(project.at(project.root / "job").conflict_files()) == 1


@pytest.mark.slow
def test_the_verify_job_judges_the_patched_port(night):
    hipcc()
    if not shutil.which("nvcc") or not shutil.which("make"):
        pytest.skip("no CUDA or make")
    steps = ["Check out the same commit", "Verify"]
    commit = night.move("int *p;", "int *p = 0;")
    night.edit_port("= 2;", "= threadIdx.x < 2 ? 2 : 3;")
    assert night.job(*steps, COMMIT=commit, SHARD="1/2") == [0, 0]
    assert night.job(*steps, COMMIT=commit, SHARD="2/2") == [0, 1]
