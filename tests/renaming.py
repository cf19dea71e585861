"""Renames what programs declare, and lists the files whose port or findings change with that.

python3 tests/renaming.py build/bin/hipwright FOLDER
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SUFFIXES = {".cu", ".cuh", ".h", ".hpp", ".cpp", ".c", ".cc"}
TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\#\s*(?:include\s*<|pragma)[^\n]*|"(?:\\.|[^"\\\n])*"\w*|'(?:\\.|[^'\\\n])*'"""
    r"|\d[\w.']*|(?P<name>[A-Za-z_]\w*)",
    re.S,
)
TYPES = "int|unsigned|float|double|bool|char|short|long|auto|void|size_t|u?int\\d+_t|dim3"
DECLARED = re.compile(
    rf"(?:\#\s*define|\bstruct|\bclass|\b(?:{TYPES})[\s*&]*?)[\s*&]([A-Za-z]\w*)\s*[\s=;,)(\[{{]"
)
# Names that are also a library's, that a build may define, or that ## takes apart.
NOT_ITS_OWN = re.compile(
    r"(?:::|\#\#)\s*(\w+)|(\w+)\s*\#\#|(?:\.|->)\s*(\w+)\s*[(<]|(?:ifn?def|defined)[\s(]+(\w+)"
)
# Keywords, names of CUDA's and ROCm's that need no row in the tables, and a switch for HIP,
# which is known by its name.
LANGUAGE = """x y z w main const volatile operator template typename static inline struct class
final public return unsigned signed register restrict constexpr true false NULL major minor
rsqrtf texture MASK1 alignas blockDim BACKEND_HIP"""


def library_names() -> set[str]:
    hipify = Path(__file__).parents[1] / "hipify"
    rows = [line for path in hipify.glob("names/*.tsv") for line in path.read_text().splitlines()]
    names = {word for row in rows for word in re.findall(r"\w+", row.split("\t")[0])}
    # The C library's names, for which a port includes headers.
    implicit = (hipify / "rules/language.c").read_text().partition("implicit_headers[]")[2]
    return names | set(re.findall(r"\w+", implicit.partition("};")[0])) | set(LANGUAGE.split())


def disguise(name: str) -> str:
    """Nothing is left of the spelling, and capitals change places with small letters."""
    code = f"zq_x{name.encode().hex()}q"
    return code.upper() if name[0].islower() else code


def restore(text: str) -> str:
    return re.sub(r"(?i)zq_x([0-9a-f]+)q", lambda m: bytes.fromhex(m[1]).decode(), text)


def rename(texts: dict[Path, str], kept: set[str]) -> dict[Path, str]:
    code = "\n".join(texts.values())
    foreign = {name for names in NOT_ITS_OWN.findall(code) for name in names}
    own = set(DECLARED.findall(code)) - foreign - kept
    own = {name for name in own if not re.fullmatch(f"u?({TYPES})[1-4]?|(?i:hip|cu|nv).*", name)}
    return {
        path: TOKEN.sub(lambda m: disguise(m[0]) if m["name"] in own else m[0], text)
        for path, text in texts.items()
    }


def port(program: Path, texts: dict[Path, str]) -> dict[Path, list[str]]:
    """Each file's port and findings, with the names put back."""
    with tempfile.TemporaryDirectory() as folder:
        for path, text in texts.items():
            (Path(folder, "in") / path).parent.mkdir(parents=True, exist_ok=True)
            (Path(folder, "in") / path).write_text(text, "latin-1")
        command = [str(program.resolve()), "translate", "in", "-o", "out"]
        messages = subprocess.run(command, cwd=folder, capture_output=True).stderr
        ports = {path: [restore(Path(folder, "out", path).read_text("latin-1"))] for path in texts}
    for name, line, text in re.findall(
        r"(?m)^in/(.+?):(\d+):\d+: (.*)", messages.decode("latin-1")
    ):
        ports[Path(name)].append(f"{line}: {restore(text)}")
    return ports


def changed_by_renaming(program: Path, projects: list[list[Path]], root: Path) -> list[Path]:
    kept = library_names()
    plain: dict[Path, str] = {}
    renamed: dict[Path, str] = {}
    for files in projects:
        texts = {path.relative_to(root): path.read_text("latin-1") for path in files}
        plain |= texts
        renamed |= rename(texts, kept)
    assert sum(plain[path] != renamed[path] for path in plain) > len(plain) / 2
    before, after = port(program, plain), port(program, renamed)
    return [path for path in plain if before[path] != after[path]]


if __name__ == "__main__":
    top = Path(sys.argv[2])
    folders = [[p for p in f.rglob("*") if p.suffix in SUFFIXES] for f in sorted(top.iterdir())]
    changed = changed_by_renaming(Path(sys.argv[1]), folders, top)
    print(*changed, sep="\n")
    sys.exit(bool(changed))
