"""The programs in cases/probes print what CUDA computes at its edges.

Their results are checked against exact arithmetic here, against the `.expected` files, which are
the emulator's own output and so only show change, and against a GPU where there is one.
"""

import math
import re
import shutil
import subprocess
from collections import defaultdict
from fractions import Fraction

import pytest
from emulator.support import CASES, needs_cuda

pytestmark = [pytest.mark.slow, needs_cuda]
PROBES = [pytest.param(path, id=path.stem) for path in sorted(CASES.glob("probes/*.cu"))]
FORMATS = {"float": (8, 23), "double": (11, 52), "__half": (5, 10), "__nv_bfloat16": (8, 7)}
WORD = 0xFFFFFFFF


@pytest.mark.parametrize("probe", PROBES)
def test_every_schedule_prints_the_same(hipwright, probe):
    expected = probe.with_suffix(".expected").read_text().splitlines()
    for seed in (0, 1, 2):
        assert hipwright("run", probe, "--seed", seed).stdout.splitlines() == expected


@pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="there is no NVIDIA GPU")
@pytest.mark.parametrize("probe", PROBES)
def test_a_gpu_prints_the_same(tmp_path, probe):
    program = tmp_path / "probe"
    subprocess.run(["nvcc", "-w", "-arch=compute_80", probe, "-lcublas", "-o", program], check=True)
    printed = subprocess.check_output([program], text=True)
    assert printed.splitlines() == probe.with_suffix(".expected").read_text().splitlines()


def results(hipwright, probe):
    """Each operation's rows of three operands and a result."""
    rows = defaultdict(list)
    printed = hipwright("run", CASES / f"probes/{probe}.cu", "--", "all").stdout
    for name, operands, result in re.findall(r"(.*) \| (\w+ \w+ \w+) \| (\w+)\n", printed):
        rows[name].append([int(word, 16) for word in (*operands.split(), result)])
    return rows


def decode(bits, kind):
    """The value of a finite number, else None."""
    width, precision = FORMATS[kind]
    exponent, fraction = bits >> precision & (2**width - 1), bits & (2**precision - 1)
    if exponent == 2**width - 1:
        return None
    scale = Fraction(2) ** (max(exponent, 1) - (2 ** (width - 1) - 1) - precision)
    return (
        (-1) ** (bits >> (width + precision) & 1)
        * (fraction + (exponent > 0) * 2**precision)
        * scale
    )


WHOLE = {"rn": round, "rz": math.trunc, "ru": math.ceil, "rd": math.floor}


def rounded(x, kind, mode):
    """The nearest number in a direction, or None if that is infinite."""
    width, precision = FORMATS[kind]
    bias = 2 ** (width - 1) - 1
    exponent = x.numerator.bit_length() - x.denominator.bit_length()
    exponent -= abs(x) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, 1 - bias) - precision)
    result, largest = WHOLE[mode](x / unit) * unit, 2 ** (bias + 1) - 2 ** (bias - precision)
    if abs(result) <= largest:
        return result
    return None if mode in ("rn", "ru" if x > 0 else "rd") else largest * (1 if x > 0 else -1)


def check_rounding(rows, source, target, mode, operation):
    assert len(rows) == 2048
    for *operands, result in rows[::3]:
        values = [decode(bits, source) for bits in operands]
        if None not in values and values[1] != 0:
            assert decode(result, target) == rounded(operation(*values), target, mode), operands


def test_arithmetic_is_exactly_rounded(hipwright):
    rows = results(hipwright, "arithmetic")
    operations = {
        "add": lambda a, b, _: a + b,
        "mul": lambda a, b, _: a * b,
        "div": lambda a, b, _: a / b,
    }
    for mode in WHOLE:
        for kind, fma in (("float", "fmaf"), ("double", "fma")):
            for name, operation in operations.items():
                check_rounding(
                    rows[f"{kind}: __{kind[0]}{name}_{mode} (a, b)"], kind, kind, mode, operation
                )
            check_rounding(
                rows[f"{kind}: __{fma}_{mode} (a, b, c)"],
                kind,
                kind,
                mode,
                lambda a, b, c: a * b + c,
            )
        check_rounding(
            rows[f"double: __double2float_{mode} (a)"], "double", "float", mode, lambda a, *_: a
        )
        for a, _, _, result in rows[f"u64: __ull2double_{mode} (a)"]:
            assert decode(result, "double") == rounded(Fraction(a), "double", mode)
        for a, _, _, result in rows[f"float: __float2int_{mode} (a)"]:
            if (x := decode(a, "float")) is not None:
                assert result == max(-(2**31), min(WHOLE[mode](x), 2**31 - 1)) & WORD
    assert [row[3] for row in rows["float: (int)a"][14:16]] == [2**31 - 1, 2**31]  # 3e9 and -3e9


def test_halves_are_exactly_rounded(hipwright):
    rows = results(hipwright, "halves")
    for kind, name in (("__half", "half"), ("__nv_bfloat16", "bfloat16")):
        check_rounding(rows[f"{kind}: __hadd(a, b)"], kind, kind, "rn", lambda a, b, _: a + b)
        check_rounding(
            rows[f"{kind}: __hfma(a, b, c)"], kind, kind, "rn", lambda a, b, c: a * b + c
        )
        check_rounding(rows[f"double: __double2{name}(a)"], "double", kind, "rn", lambda a, *_: a)
        for mode in ("rz", "ru"):
            check_rounding(
                rows[f"float: __float2{name}_{mode}(a)"], "float", kind, mode, lambda a, *_: a
            )


def signed(x, width=32):
    return (x + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def four(x):
    return (x & WORD).to_bytes(4, "little")


def permuted(a, b, c):
    picks = [((four(a) + four(b))[c >> 4 * i & 7], c >> 4 * i & 8) for i in range(4)]
    return int.from_bytes(
        bytes(byte // 128 * 255 if spread else byte for byte, spread in picks), "little"
    )


PTX = {
    "add.sat.s32": lambda a, b, c: max(-(2**31), min(signed(a) + signed(b), 2**31 - 1)),
    "mad.hi.s32": lambda a, b, c: (signed(a) * signed(b) >> 32) + c,
    "shr.s32": lambda a, b, c: signed(a) >> min(b, 32),
    "bfe.u32": lambda a, b, c: a >> (b & 255) & (2 ** (c & 255) - 1),
    "prmt.b32": permuted,
    "lop3.b32 %0, %1, %2, %3, 0xE8": lambda a, b, c: a & b | a & c | b & c,
    "vabsdiff4": lambda a, b, c: c + sum(abs(x - y) for x, y in zip(four(a), four(b), strict=True)),
    "{ .reg .u32 t; add.cc": lambda a, b, c: c + (a + b >> 32),
    "{ .reg .u32 t; sub.cc": lambda a, b, c: c - (a < b),
    "{ .reg .u32 t; mad.lo.cc": lambda a, b, c: a * b + c >> 32,
    "{ .reg .b16 l, h": lambda a, b, c: a << 16 | a >> 16,
    "{ .reg .pred p, q": lambda a, b, c: -1 if signed(a) < signed(b) else c + 16,
    "{ .reg .pred p; .reg .u32 r<2>": lambda a, b, c: (a % 16 + 1) * b,
}


def test_ptx_computes_what_its_manual_says(hipwright):
    rows = results(hipwright, "ptx")
    for start, operation in PTX.items():
        (name,) = (name for name in rows if name.startswith(start))
        for a, b, c, result in rows[name]:
            assert result == operation(a & WORD, b & WORD, c & WORD) & WORD, name


LANES = {
    "__shfl_sync(~0u, a, b, 8)": lambda n, a, b: a[n // 8 * 8 + b[n] % 8],
    "__shfl_up_sync(~0u, a, 3, 4)": lambda n, a, b: a[n - 3 if n % 4 == 3 else n],
    "__shfl_down_sync(~0u, a, 5, 16)": lambda n, a, b: a[n + 5 if n % 16 < 11 else n],
    "__ballot_sync(~0u, a & 1)": lambda n, a, b: sum(a[m] % 2 << m for m in range(32)),
    "__match_any_sync(~0u, a % 5)": lambda n, a, b: sum(
        (a[m] % 5 == a[n] % 5) << m for m in range(32)
    ),
    "__reduce_max_sync(~0u, a)": lambda n, a, b: max(a),
    "across(a, b)": lambda n, a, b: (a if (n ^ 1) % 3 else b)[n ^ 1] + (n % 3 > 0),
    "active_in_branch(a)": lambda n, a, b: (a[n] % 3 == 0)
    * sum((a[m] % 3 == 0) << m for m in range(32)),
    "unsynchronized_sum(a)": lambda n, a, b: sum(a),
}


def test_lanes_exchange_what_the_manual_says(hipwright):
    rows = results(hipwright, "lanes")
    for name, operation in LANES.items():
        for start in range(0, 2048, 32):
            a, b, _, found = (
                [w & WORD for w in column]
                for column in zip(*rows[f"u32: {name}"][start : start + 32], strict=True)
            )
            assert found == [operation(n, a, b) & WORD for n in range(32)], name


def test_blas_multiplies_column_major_matrices(hipwright):
    lines = hipwright("run", CASES / "probes/blas.cu").stdout.splitlines()
    found = {line.split(":")[0]: list(map(float, line.split(":")[1].split())) for line in lines}
    a, b, c = ([(i * seed + i // 7) % 5 - 2 for i in range(64)] for seed in (3, 4, 1))
    for row in range(3):
        for column in range(4):
            c[row + 5 * column] += 2 * sum(a[row + 4 * k] * b[column + 6 * k] for k in range(5))
    assert found["sgemm 0"] == found["bad leading dimension 7"] == c[:40]
    c = found["bf16 0"]
    for row in range(3):
        c[3 * row] += 2 * sum(a[row + 4 * k] * b[2 * k] for k in range(5))
    assert found["gemv 0"] == c
    for column in range(5):
        c[column] += 2 * sum(a[k + 4 * column] * b[k] for k in range(3))
    assert found["gemv transposed 0"] == c
