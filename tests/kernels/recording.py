"""Builds the cases that the suite reads. One record to a line, each two words and then numbers:

    version 1
    case NAME
    call OPERATION
    set FIELD VALUE
    list FIELD TYPE MISALIGNMENT REPEATS SEED PERIOD SCALE POSITIVE COUNT...
    give FIELD TENSOR 1 VALUE...
    want FIELD TENSOR STRIDE VALUE...

A list is tensors of the COUNTs, REPEATS times over. Tensor t starts t * MISALIGNMENT % 4 elements
past an aligned address. It holds the values that `give` lists, or else noise that repeats with the
PERIOD. Afterwards every STRIDE-th element must match `want`, whose values repeat if they run out;
with no `want`, the tensor must be unchanged.
"""

import zlib

import numpy as np
import torch

TYPES = ["", "fp32", "fp16", "bf16", "fp64", "int32", "int64"]
TORCH_TYPES = {
    "fp32": torch.float32,
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "fp64": torch.float64,
}
PERIOD = 11
WHOLE = 1 << 20  # a period that no tensor reaches
MOST_VALUES = 200


def noise(seed, which, count, period, dtype):
    """The same numbers as value_at() in buffers.c: in [-1, 1), and exact in the type."""
    index = np.arange(count, dtype=np.uint64) % period + (1000003 * which + 7919 * seed)
    mixed = index.astype(np.uint32) * np.uint32(0x9E3779B1)
    mixed = (mixed ^ mixed >> 15) * np.uint32(0x85EBCA6B)
    bits = 8 if dtype in ("fp16", "bf16") else 20
    return (mixed >> (32 - bits)) * 2.0 ** (1 - bits) - 1


def rounded(values, dtype):
    return torch.as_tensor(np.asarray(values)).to(TORCH_TYPES[dtype]).double().numpy()


class Case:
    """Lists come back as float64 arrays, one for each count. The settings become attributes."""

    def __init__(self, name, operation, counts=(), repeats=1, misaligned=False, **settings):
        self.name, self.counts, self.repeats, self.misaligned = name, counts, repeats, misaligned
        self.settings = {"tolerance": 2e-6} | settings
        self.lines = [f"case {name}", f"call {operation}"]
        for field, value in self.settings.items():
            self.record("set", field, [value], 17)

    def __getattr__(self, field):
        return self.settings.get(field, 0)

    def record(self, keyword, field, numbers, digits):
        if digits == 17:
            words = (repr(float(number)).removesuffix(".0") for number in numbers)
        else:
            words = (f"{float(number):.{digits}g}" for number in numbers)
        self.lines.append(" ".join([keyword, field, *words]))

    def list(self, field, dtype="fp32", scale=1, positive=False, period=PERIOD, counts=None):
        repeats = self.repeats if counts is None else 1
        counts = self.counts if counts is None else counts
        seed = zlib.crc32(f"{self.name} {field}".encode()) % 100000
        misalignment = seed % 3 + 1 if self.misaligned else 0
        shape = [TYPES.index(dtype), misalignment, repeats, seed, period, scale, positive, *counts]
        self.record("list", field, shape, 17)
        # A tensor too large to hold is represented by its first period.
        held = (count if count <= WHOLE else period for count in counts)
        arrays = [scale * noise(seed, t, count, period, dtype) for t, count in enumerate(held)]
        return [np.abs(array) for array in arrays] if positive else arrays

    def tensor(self, field, count, dtype="fp32", **options):
        return self.list(field, dtype, counts=[count], **{"period": WHOLE} | options)[0]

    def give(self, field, which, values):
        self.record("give", field, [which, 1, *values], 17)

    def given(self, field, values, dtype="fp32", count=None):
        """A tensor of these values, over and over. Returns them as the type holds them."""
        values = rounded(values, dtype) if dtype in TORCH_TYPES else np.asarray(values)
        self.list(field, dtype, counts=[len(values) if count is None else count])
        self.give(field, 0, values)
        return values

    def scalar(self, field, value, dtype="fp32"):
        return self.given(field, [value], dtype)[0].item()

    def want(self, field, arrays):
        for which, array in enumerate(arrays):
            values = np.asarray(array, dtype=np.float64).ravel()
            repeated = np.resize(values[:PERIOD], values.size)
            stride = 1
            if np.allclose(values, repeated, rtol=1e-12, atol=1e-15, equal_nan=True):
                values = values[:PERIOD]
            elif values.size > MOST_VALUES:
                # Coprime to the size, so that the sample visits every row and column alike.
                stride = values.size // MOST_VALUES + 1
                while np.gcd(stride, values.size) > 1:
                    stride += 1
            if values.size:
                digits = 17 if self.tolerance < 1e-9 else 8
                self.record("want", field, [which, stride, *values[::stride]], digits)

    def flag(self, before=0, after=None):
        self.scalar("overflow", before, "int32")
        if after is not None:
            self.want("overflow", [[int(after)]])
