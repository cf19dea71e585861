"""Puts faults into the text of a port, each behind a switch of mutation.h."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

# A kind, whether it stands in device code, what it finds, and what that becomes. @ is its number.
FAULTS = [
    ("barrier", True, r"\b__syncthreads\(\)", "(is(@) ? (void)0 : __syncthreads())"),
    ("atomic", True, r"\batomicAdd\s*\(", "add(@, "),
    ("64 lanes", True, r"\bhw_(shfl\w*?|ballot|any|all)_sync\s*\(", r"WIDE(@, \1, "),
    ("index", True, r"(?<=\w)\[([a-z]\w*)\](?=[^=;]*;)", r"[\1 ^ is(@)]"),
    ("constant", True, r"(?<![\w.])(\d+\.\d+f?)(?![\w.])", r"(is(@) ? \1 * 1.01f + 0.001f : \1)"),
    ("field", True, r"(?<![\w.>\]])(\w+)\.x\b", r"(is(@) ? \1.y : \1.x)"),
    ("memset", False, r"\b(hipMemset(?:Async)?)\s*\(", r"DROPPED(@, \1, "),
    ("wait", False, r"\b(hipStreamWaitEvent|hipStreamSynchronize)\s*\(", r"DROPPED(@, \1, "),
]
NOT_CODE = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|(?m:^\s*#(?:.*\\\n)*.*)')
CONSTANT = re.compile(r".*\b(constexpr|__shared__|static|template)\b.*")


@dataclass
class Mutant:
    kind: str
    line: int
    start: int
    end: int
    text: str


def blanked(text: str) -> str:
    for pattern in (NOT_CODE, CONSTANT):
        text = pattern.sub(lambda found: re.sub(r".", " ", found[0]), text)
    return text


def device_code(code: str) -> Iterator[range]:
    for head in re.finditer(r"\b(__global__|__device__)\b[^;{}=]*\)\s*\{", code):
        depth = 0
        for brace in re.finditer(r"[{}]", code[head.end() - 1 :]):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                yield range(head.end(), head.end() + brace.start())
                break


def choose(text: str, count: int, seed: str) -> list[Mutant]:
    """Takes the kinds in turn, so that rare ones get their share."""
    code = blanked(text)
    bodies = list(device_code(code))
    kinds = []
    for kind, on_device, pattern, replacement in FAULTS:
        places = [
            Mutant(kind, text.count("\n", 0, m.start()), m.start(), m.end(), m.expand(replacement))
            for m in re.finditer(pattern, code)
            if any(m.start() in body for body in bodies) == on_device
        ]
        random.Random(seed).shuffle(places)
        kinds.append(places)
    return [mutant for each in zip_longest(*kinds) for mutant in each if mutant][:count]


def with_all(text: str, mutants: list[Mutant]) -> str:
    """Mutants count from 1."""
    for number, mutant in sorted(enumerate(mutants, 1), key=lambda pair: -pair[1].start):
        text = text[: mutant.start] + mutant.text.replace("@", str(number)) + text[mutant.end :]
    return text


def with_switch(text: str) -> str:
    """For the file that has `main`."""
    text = re.sub(r"\bint\s+main\s*\([^)]*\)\s*\{", r"\g<0> START", text)
    include = '#include "mutation.h"\n#line 1'
    return text.replace("#line 1", include, 1) if "#line 1" in text else f"{include}\n{text}"
