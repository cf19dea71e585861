"""The manual's links lead somewhere, and what it quotes of the program is so."""

import difflib
import re
import subprocess

import pytest
from emulator.support import needs_cuda
from toolchain import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page):
    return re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_readme_lists_every_page():
    assert {ROOT / path for path, _ in links(PAGES[0])} >= set(PAGES[1:])


def test_every_diagnostic_is_listed(hipwright):
    page = (ROOT / "docs/diagnostics.md").read_text().replace("`", "")
    listed = re.findall(r"(?m)^\| (HW\d+) \| (.*) \|$", page)
    assert sorted(listed) == sorted(re.findall(r"(?m)^(HW\d+)  (.*)", hipwright("explain").stdout))


def test_the_names_that_are_looked_up(hipwright):
    page = (ROOT / "docs/supported-names.md").read_text()
    shown = re.findall(r"(?m)^\$ hipwright explain (.*)\n((?:[^$`].*\n)+)", page)
    assert shown and all(hipwright("explain", word).stdout == answer for word, answer in shown)


def block(language):
    return re.search(rf"(?ms)^```{language}\n(.*?)^```", PAGES[0].read_text())[1]


def test_the_readmes_port(hipwright, tmp_path):
    (tmp_path / "sum.cu").write_text(block("cuda"))
    hipwright("translate", "sum.cu", "-o", "hip")
    port = (tmp_path / "hip/sum.cu").read_text()
    lines = difflib.unified_diff(block("cuda").splitlines(), port.splitlines(), n=0)
    assert [line for line in lines if line[:2] not in ("--", "++", "@@")] == block(
        "diff"
    ).splitlines()


@pytest.mark.slow
@needs_cuda
def test_the_readmes_verdicts(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{ROOT}/build/bin", prepend=":")
    (tmp_path / "sum.cu").write_text(block("cuda"))
    steps = re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block("console"))
    assert len(steps) == 3
    for command, shown in steps:
        ran = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
        assert ran.stdout == shown, ran.stderr
