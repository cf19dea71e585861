#!/usr/bin/env python3
"""Checks that the folders depend one way, and that each outside effect has one place."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may use only the folders of the layers after its own. This is the order of linking too.
PROGRAM = [
    ["cli"],
    ["verify"],
    ["nvcc", "compat"],
    ["reports"],
    ["port", "emulator"],
    ["buildfiles"],
    ["flags"],
    ["hipify", "patches"],
    ["cleaner"],
    ["ptx"],
    ["base"],
]
KERNELS = [["kernels"], ["runtime_shim"]]

# These are compiled into users' programs, and are no part of hipwright's own.
FOR_USERS = (
    "emulator/api/",
    "emulator/device/",
    "emulator/runtime/",
    "emulator/torch/",
    "emulator/tracer/",
    "hipify/support/",
    "nvcc/installed/",
)

# An effect, the C that has it, and where that may stand.
EFFECTS = [
    (
        "prints",
        r"\b(stdout|stderr)\b|\b(v?d?printf|puts|putchar|perror|g_print|g_printerr|g_printf"
        r"|g_message|g_warning)\(|\bwrite\(([12]|STD(OUT|ERR)_FILENO)\b",
        ("cli/console.c",),
    ),
    (
        "starts or ends a process",
        r"\b(g_spawn_\w+|g_subprocess_\w+|posix_spawnp?|v?fork|exec[lv]\w*|system|popen|kill)\(",
        ("base/process.c",),
    ),
    (
        "changes a file",
        r"\b(g_file_set_contents\w*|g_mkdir\w*|g_mk[sd]temp\w*|g_dir_make_tmp|(g_)?remove"
        r"|(g_)?(mkdir|rename|unlink|rmdir|symlink|f?chmod|[fl]?chown|utimens)(at)?"
        r"|(g_)?creat|f?truncate|linkat|mk[sd]temp)\(|\bO_(CREAT|TRUNC|APPEND)\b"
        r'|\b(g_)?fopen\([^;]*, "([wa]|r\+)',
        ("cleaner/", "base/scratch.c", "base/cache"),
    ),
]

# The modes of fopen count as code.
NOT_CODE = re.compile(r"""("[rwa][+bex]*")|//.*|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'""")


def sources(root: Path, layers: list[list[str]]) -> Iterator[tuple[str, str]]:
    for folder in (name for layer in layers for name in layer):
        for path in sorted((root / folder).rglob("*")):
            if path.suffix in (".c", ".h", ".cpp", ".cu", ".cuh", ".hip"):
                yield str(path.relative_to(root)), path.read_text()


def includes(root: Path, name: str, text: str) -> Iterator[Path]:
    for spelling in re.findall(r'^\s*#\s*include\s*["<]([^">]*)', text, re.MULTILINE):
        for path in ((root / name).parent / spelling, root / spelling):
            if path.is_file():
                yield path.resolve().relative_to(root)
                break


def wrong_includes(root: Path, layers: list[list[str]]) -> Iterator[str]:
    depth = {folder: i for i, layer in enumerate(layers) for folder in layer}
    uses: dict[str, set[str]] = {}
    for name, text in sources(root, layers):
        user = Path(name)
        for header in includes(root, name, text):
            mine, other = user.parts[0], header.parts[0]
            if other != mine and depth.get(other, -1) <= depth[mine]:
                yield f"{name} includes {header}, but {other}/ is not below {mine}/"
            elif header.parent != user.parent:
                uses.setdefault(str(user.parent), set()).add(str(header.parent))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        yield "these folders include each other: " + ", ".join(sorted(set(cycle.args[1])))


def wrong_effects(root: Path) -> Iterator[str]:
    for name, text in sources(root, PROGRAM):
        for effect, pattern, places in EFFECTS:
            found = re.search(pattern, NOT_CODE.sub(r"\1", text))
            if found and not name.startswith(places + FOR_USERS):
                yield f"{name} {effect} with {found[0].rstrip('(')}; that is for {places[0]}"


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()
    faults = [*wrong_includes(root, PROGRAM), *wrong_includes(root, KERNELS), *wrong_effects(root)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
