"""Installs the package in each documented way, and runs the checks beside this file on it."""

import fcntl
import os
import re
import subprocess
from pathlib import Path

import pytest
from toolchain import torch_python

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.slow


def python(*words, cwd=ROOT, **variables):
    environment = os.environ | {"HW_BACKENDS": "", "OMP_NUM_THREADS": "1"} | variables
    command = [torch_python(), "-B", *words]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done.stdout


def pip(verb, *words):
    python("-m", "pip", verb, "--no-build-isolation", "--no-deps", "--no-index", *words)


def test_a_wheel_of_the_checkout_trains(tmp_path):
    with open(ROOT / "build/ninja.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        pip("wheel", "-w", tmp_path, ".")
    (wheel,) = tmp_path.glob("hipwright-*-py3-none-linux_x86_64.whl")
    site = tmp_path / "site packages"
    pip("install", "--target", site, wheel)
    checks = sorted(Path(__file__).parent.glob("check_*.py"))
    options = "-q", "-p", "no:cacheprovider", "--noconftest", "-c", os.devnull
    said = python("-m", "pytest", *options, *checks, cwd=tmp_path, PYTHONPATH=str(site))
    assert re.search(r"(?m)^\d\d+ passed", said)
    said = python("examples/char_lstm/train.py", PYTHONPATH=str(site))
    losses = dict(re.findall(r"(?m)^ *(\d+) +(\S+) +\S+$", said))
    assert float(losses["1"]) > 5 and float(losses["200"]) < 2


def test_it_installs_from_a_git_url(tmp_path):
    copy = tmp_path / "repository"
    listed = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT)
    for name in listed.decode().splitlines():
        if (ROOT / name).is_file() and "/cases/" not in name:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes((ROOT / name).read_bytes())
            (copy / name).chmod((ROOT / name).stat().st_mode)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "All"]):
        subprocess.run(["git", *words], cwd=copy, check=True)
    pip("install", "--target", tmp_path / "site", f"git+file://{copy}")
    program = (
        "import hipwright, torch; print(hipwright.linalg.cholesky(torch.full((1, 1), 9.)).item())"
    )
    assert python("-c", program, PYTHONPATH=str(tmp_path / "site")) == "3.0\n"
