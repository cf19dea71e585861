#!/usr/bin/env python3
"""Compiles the name tables and the support headers into C, and writes the reference page."""

import json
import re
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import table
from table import Row

SUPPORT_FOLDER = table.FOLDER.parent / "support"
EARLY_SUPPORT = ("throws.h", "warnings.h")  # work only before HIP's headers, and in this order
# For ROCm 5, rocm5_NAME.h comes with NAME.h: before it, unless it includes it.
ROCM5 = "rocm5_"

# Facts about a translation unit, which spread as libraries do.
FACTS = [
    "nvcc",  # nvcc compiles it
    "entry_types",  # it includes cudaTypedefs.h
    "libcudacxx",  # it includes libcu++
    "shared_objects",  # has libcu++'s atomics, barriers or pipelines
    "location",  # names cudaMemLocation
    "hip_properties",  # gets device properties from HIP or from PyTorch
    "context_parameters",  # names CUctxCreateParams
    "edge_data",  # names cudaGraphEdgeData, or passes a null pointer for it
    "bytes",  # names an 8-bit integer data type
    "math_mode",  # sets cuBLAS's math mode
    "renumbered",  # names something of numbers.tsv or parameters.tsv
    "short",  # has `short` or a vector of it
    "long_long",  # has a signed `long long`
    "open_cub",  # opens or aliases namespace cub
    "error_readers",  # reads the last error
    "kept_errors",  # puts errors aside
    "compiler_branches",  # tests __CUDACC__ in a file that has vector types
    "warp_calls",  # calls warp functions
    "lasting_carry",  # has PTX that reads a carry flag from another function
    "vectors",  # names a vector type
    "wide_vectors",  # names double4 or its like
    "fragments",  # has wmma's C++ fragments
    "texture_references",  # declares one, as CUDA 11 did
    "own_atomics",  # has an atomicMax or its like that HIP's overloads would beat
    "operator_heads",  # has a macro that gives only the head of an operator
    "native_width",  # has HIP code for whole wavefronts
    "status_overloads",  # overloads a function on both CUresult and cudaError_t
    "hip_warns",  # discards a status, or does something else that only HIP warns of
    "configured",  # defines a macro that changes what the system's or HIP's headers declare
]
LIBRARY_BITS = [*table.LIBRARIES, *FACTS]


def string(text: str | None) -> str:
    return "NULL" if text is None else json.dumps(text).replace("??", "?\\?")


def bit(prefix: str, name: str) -> str:
    return f"HW_{prefix}_{name.removesuffix('.h').replace('.', '_').upper()}"


def bits(prefix: str, names: list[str]) -> str:
    return " | ".join(bit(prefix, name) for name in names) or "0"


def support_includes() -> dict[str, list[str]]:
    """Each support header with those that it includes, the included ones first."""
    direct = {
        path.name: re.findall(r'^#include "(.*)"', path.read_text(), re.M)
        for path in sorted(SUPPORT_FOLDER.iterdir())
    }
    order = TopologicalSorter(direct)
    order.add(*reversed(EARLY_SUPPORT))
    for name in sorted(direct.keys() - set(EARLY_SUPPORT)):
        order.add(name, *EARLY_SUPPORT)
    for name in direct:
        if ROCM5 + name in direct and name not in direct[ROCM5 + name]:
            order.add(name, ROCM5 + name)
    order.add("memory.h", "spilled_addresses.h")
    return {name: direct[name] for name in order.static_order()}


def rocm5_rows() -> dict[str, tuple[str, str]]:
    """The counterpart and the support bit of each CUDA name or header that differs on ROCm 5."""
    return {cuda: (hip, bit("SUPPORT", support)) for cuda, hip, support in table.cells("rocm5")}


def advice(library: str, row: Row) -> str:
    reasons = {key: text for key, text in table.cells("reasons")}
    key = row.hip[1:]
    return reasons.get(f"{key}.{library}") or reasons[key]


def call_form(cells: list[str]) -> str:
    _, arguments, call, *support = cells
    count, *when = arguments.split("+")
    function, _, rest = call.partition("(")
    templates = rest[:-1].split(", ")
    order = [int(n) for n in re.findall(r"\$(\d+)", rest)]
    assert len(set(order)) == len(order) and max(order) <= int(count) and order[0] == 1, call
    assert order == sorted(order) or all(re.fullmatch(r"\$\d+", t) for t in templates), call
    listed = ", ".join(map(string, [*templates, None]))
    return (
        f"{{{count}, {bits('LIBRARY', when)}, {string(function)}, "
        f"(const char *const[]){{{listed}}}, {bits('SUPPORT', support)}}}"
    )


def name_rows() -> list[str]:
    caveats = {name: text for name, text in table.cells("caveats")}
    forms = defaultdict(list)
    for cells in table.cells("calls"):
        forms[cells[0]].append(call_form(cells))
    rows, rocm5 = {"": "{0}"}, rocm5_rows()
    numbers = {cuda: (hip, *number, None)[:2] for cuda, hip, *number in table.cells("numbers")}
    parameters = {
        name: f"(const char *const[]){{{', '.join(map(string, [*taken.split(), None]))}}}"
        for taken, names in table.cells("parameters")
        for name in names.split()
    }
    for library in table.LIBRARIES:
        notes: dict[str, str] = {}
        for row in table.read(library):
            assert row.cuda not in rows, f"{row.cuda} has two rows"
            if not row.ported and row.hip not in notes:
                notes[row.hip] = advice(library, row)
            support = row.header.removeprefix(table.SUPPORT)
            is_support = support != row.header
            calls = "".join(f"{form}, " for form in forms.pop(row.cuda, []))
            enumeration, number = numbers.get(row.cuda, (None, None))
            fields = [
                string(row.cuda),
                string("" if row.hip == "-" else row.hip) if row.ported else "NULL",
                string(None if is_support or row.header in ("", "-") else row.header),
                string(caveats.pop(row.cuda, None) if row.ported else notes[row.hip]),
                string(number),
                f"(const hw_call_form[]){{{calls}{{0}}}}" if calls else "NULL",
                bit("LIBRARY", library),
                bits("SUPPORT", [support] if is_support else []),
                str(table.version(row.since)),
                f"HW_{row.kind.upper()}",
                string(enumeration),
                parameters.get(row.cuda, "NULL"),
                "NULL",
            ]
            if row.cuda in rocm5:
                hip, support = rocm5[row.cuda]
                other = [fields[0], string(hip), "NULL", *fields[3:7], support, "0", *fields[9:]]
                fields[-1] = f"&(const hw_name){{{', '.join(other)}}}"
            rows[row.cuda] = f"{{{', '.join(fields)}}}"
    assert not forms and not caveats, f"no ported row for {[*forms, *caveats]}"
    for cuda, hip, *value in table.cells("guards"):
        assert cuda not in rows, f"{cuda} has two rows"
        number = string(value[0] if value else None)
        rows[cuda] = f'{{"{cuda}", "{hip}", .value = {number}, .kind = HW_GUARD}}'
    return list(rows.values())


def header_rows() -> list[str]:
    rows, rocm5 = [], rocm5_rows()
    for cuda, hip, libraries, support in ((*row, "", "")[:4] for row in table.cells("headers")):
        target = f"NULL, {string(hip[1:])}" if hip.startswith("!") else f"{string(hip)}, NULL"
        declared = bits("LIBRARY", libraries.split())
        fields = [string(cuda), target, declared, bits("SUPPORT", support.split()), "NULL"]
        if cuda in rocm5:
            hip, support = rocm5[cuda]
            other = [string(cuda), string(hip), "NULL", declared, support, "NULL"]
            fields[-1] = f"&(const hw_header){{{', '.join(other)}}}"
        rows.append(f"{{{', '.join(fields)}}}")
    return rows


def support_rows() -> list[str]:
    needs: dict[str, set[str]] = {}
    for name, included in support_includes().items():
        needs[name] = {name}.union(*(needs[other] for other in included))
    return [
        f"{{{string(name)}, {string((SUPPORT_FOLDER / name).read_text())}, "
        f"{bits('SUPPORT', sorted(closure))}, "
        f"{bits('SUPPORT', [ROCM5 + name] * (ROCM5 + name in needs))}}}"
        for name, closure in needs.items()
    ]


def c_header() -> str:
    lines = ["#pragma once", "#include <stdint.h>"]
    for i, name in enumerate(LIBRARY_BITS):
        lines.append(f"#define {bit('LIBRARY', name)} (UINT64_C(1) << {i})")
    for i, name in enumerate(support_includes()):
        lines.append(f"#define {bit('SUPPORT', name)} HW_BIT({i})")
    lines.append(f"#define HW_FACTS ({bits('LIBRARY', FACTS)})")
    return "\n".join(lines) + "\n"


def c_source() -> str:
    text = '#include "hipify/core/names.h"\n'
    for name, rows in (
        ("name", name_rows()),
        ("header", header_rows()),
        ("ptx_row", [f"{{{', '.join(map(string, row))}}}" for row in table.cells("ptx")]),
        ("support_header", support_rows()),
    ):
        array = "hw_stock_names" if name == "name" else f"hw_{name}s"
        text += f"const hw_{name} {array}[] = {{\n" + ",\n".join(rows) + "};\n"
        text += f"const size_t hw_{name}_count = {len(rows)};\n"
    return text


def reference_page() -> str:
    lines = ["# Names", "", "Every CUDA name that hipwright knows, with its counterpart."]
    for library, title in table.LIBRARIES.items():
        lines += [
            "",
            f"## {title}",
            "",
            "| CUDA | HIP | Header | First ROCm |",
            "|---|---|---|---|",
        ]
        for row in table.read(library):
            hip = f"`{row.hip}`" if row.ported else f"none ({row.hip[1:]})"
            lines.append(f"| `{row.cuda}` | {hip} | {row.header} | {row.since} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    for path, make in zip(sys.argv[1:], (c_header, c_source, reference_page), strict=True):
        text = make()
        if not Path(path).exists() or Path(path).read_text() != text:
            Path(path).write_text(text)


if __name__ == "__main__":
    main()
