#!/usr/bin/env python3
"""Writes the Ninja files that name each source. Ninja runs it when a folder has changed.

They are committed, because Ninja cannot start without the files that it includes.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from layers import FOR_USERS, KERNELS, PROGRAM

# A file whose name ends so is compiled once for each instruction set.
SIMD_SOURCE = "_simd.c"
SIMD = {
    "sse2": "",
    "avx2": "-march=x86-64-v3",
    "avx512": "-march=x86-64-v4 -mprefer-vector-width=512",
}


def files(*globs: str) -> list[str]:
    found = {path for glob in globs for path in Path().glob(glob)}
    return sorted(str(path) for path in found if path.is_file() and path.name[0].isalnum())


def edge(output: str, rule: str, inputs: Iterable[str]) -> str:
    """An input on each line, so that branches which add files merge."""
    return " $\n    ".join([f"build {output}: {rule}", *inputs])


def compile_all(sources: list[str], rule: str, after: str = "") -> tuple[list[str], list[str]]:
    """The edges, and their objects."""
    edges, objects = [], []
    for source in sources:
        variants = SIMD if source.endswith(SIMD_SOURCE) else {"": ""}
        for name, flags in variants.items():
            objects.append(f"$obj/{source.removesuffix('.c')}{name and '_' + name}.o")
            edges.append(f"build {objects[-1]}: {rule} {source}{after}")
            edges += [f"  simd = {flags}"] if flags else []
    return edges, objects


def program() -> Iterator[str]:
    linked = []
    for folder in (name for layer in PROGRAM for name in layer):
        sources = [path for path in files(f"{folder}/**/*.c") if not path.startswith(FOR_USERS)]
        edges, objects = compile_all(sources, "cc", " || generated")
        objects += ["$obj/gen/tables.o"] if folder == "hipify" else []
        linked.append(f"build/lib/lib{folder}.a")
        yield from [*edges, edge(linked[-1], "ar", objects), ""]
    yield edge("build/bin/hipwright", "link", [*linked, "|| emulator-files"])
    yield edge(
        "table-sources",
        "phony",
        files("hipify/names/*.tsv", "hipify/names/*.py", "hipify/support/*"),
    )
    digested = files("emulator/ir/*", "emulator/device/*.h", "ptx/*")
    yield edge("build/gen/retarget_digest.h", "digest", digested)


def emulator_files() -> Iterator[str]:
    edges, objects = compile_all(files("emulator/runtime/*.c"), "runtime_cc")
    yield from [*edges, edge("$installed/libhipwright-emulator.so", "runtime_link", objects)]
    edges, objects = compile_all(files("emulator/tracer/*.c"), "runtime_cc")
    objects.append("$obj/emulator/runtime/client.o")
    yield from [*edges, edge("$installed/libhipwright-tracer.so", "runtime_link", objects)]
    copied = files("emulator/api/*", "emulator/device/*", "emulator/torch/**/*")
    copied += [f"emulator/runtime/{name}.h" for name in ("channel", "graphs", "host")]
    copied += [f"hipify/support/{name}.h" for name in ("code_text", "rtc", "throws")]
    copied += files("nvcc/installed/*.h", "nvcc/installed/*/*.py", "nvcc/installed/cmake/*/*")
    yield from (f"build $installed/{path}: copy {path}" for path in copied)
    yield edge("emulator-sources", "phony", (f"$installed/{path}" for path in copied))


def host_product(output: str, rule: str, glob: str, after: str = "") -> Iterator[str]:
    edges, objects = compile_all(files(glob), "host_cc")
    yield from [*edges, edge(f"$root/{output}", rule, objects + ([after] if after else []))]


def kernels() -> Iterator[str]:
    yield "obj = $root/obj"
    yield from host_product("lib/libhw_runtime.so", "host_library", "runtime_shim/**/*.c")
    after = "|| $root/lib/libhw_runtime.so"
    yield from host_product("lib/libhw_kernels.so", "host_library", "kernels/**/*.c", after)
    yield "  libs = -lhw_runtime"
    after = "|| $root/lib/libhw_kernels.so"
    yield from host_product("lib/libhw_example.so", "host_library", "examples/plugin/*.c", after)
    yield "  libs = $use_kernels"
    yield from host_product("bin/kernel-suite", "host_program", "tests/kernels/*.c", after)
    yield "  libs = $use_kernels"


def write(name: str, lines: Iterable[str]) -> None:
    text = "\n".join(["# Written by tools/list_sources.py; do not edit.", *lines, ""])
    if Path(name).read_text() != text:
        Path(name).write_text(text)


def main() -> None:
    write("sources.ninja", [*program(), "", *emulator_files()])
    write("kernels/sources.ninja", kernels())
    tops = [name for layer in PROGRAM + KERNELS for name in layer]
    folders = [str(path) for top in tops for path in Path(top).glob("**")]
    folders += ["examples/plugin", "tests/kernels"]
    Path(sys.argv[1]).write_text(f"sources.ninja: {' '.join(folders)}\n")


if __name__ == "__main__":
    main()
