"""Overloaded operators on vectors. Each returns a number that says which one was chosen."""

from random import Random

from generated.pieces import BOTH, Piece, fold, vector

SCALARS = ["int", "unsigned", "long", "float", "double", "short", "char", "bool"]
PROMOTIONS = {"short": "int", "char": "int", "bool": "int", "float": "double"}
SIGNS = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "+=", "*=", "/="]


def is_unambiguous(given: str, overloads: list[str]) -> bool:
    return len(overloads) == 1 or given in overloads or PROMOTIONS.get(given) in overloads


def operators(rng: Random, name: str) -> Piece:
    kind, rank = vector(rng)
    type_, sign = f"{kind}{rank}", rng.choice(SIGNS)
    assigns = sign in ("+=", "*=", "/=")
    on_left = assigns or rng.random() < 0.6
    scalars = rng.sample(SCALARS[:5], rng.randint(1, 3))
    lines, spelled = [], type_
    if rng.random() < 0.25:
        spelled = f"{name}_type"
        lines.append(f"typedef {type_} {spelled};")
    passing = "%s &" if assigns else rng.choice(["%s ", "const %s &", "%s const &"])

    def definition(vector_: str, other: str, sign_: str, result: object) -> str:
        parameters = [passing % vector_ + "a", f"{other} b"]
        head = f"operator {sign_}({', '.join(parameters if on_left else parameters[::-1])})"
        return f"{BOTH} inline int {head} {{ return {result}; }}"

    others = [*scalars, spelled]
    style = rng.choice(["plain", "plain", "macro", "pasted", "prototype", "template"])
    if style == "macro":
        lines.append(f"#define {name}_DEFINE(V, S, op, n) {definition('V', 'S', 'op', 'n')}")
        lines += [f"{name}_DEFINE({spelled}, {s}, {sign}, {i})" for i, s in enumerate(others)]
    elif style == "pasted":
        lines.append(f"#define {name}_DEFINE(T, S, n) {definition(f'T##{rank}', 'S', sign, 'n')}")
        lines += [f"{name}_DEFINE({kind}, {s}, {i})" for i, s in enumerate(others)]
    elif style == "template":
        lines.append("template <class S> " + definition(spelled, "S", sign, "sizeof b + 9"))
        lines.append(definition(spelled, spelled, sign, 1))
    else:
        whole = [definition(spelled, other, sign, i) for i, other in enumerate(others)]
        if style == "prototype":
            lines += [text.partition(" {")[0] + ";" for text in whole]
        lines += whole
    arguments = [f"({s})3" for s in SCALARS if style == "template" or is_unambiguous(s, scalars)]
    operands = [["v", other] for other in [*rng.sample(arguments, min(3, len(arguments))), "v"]]
    uses = [f" {sign} ".join(pair if on_left else pair[::-1]) for pair in operands]
    made = f"{type_} v = make_{type_}({', '.join(['1'] * rank)});"
    lines.append(f"{BOTH} void use(u64 &h) {{ {made} {fold(*uses)} }}")
    return Piece(f"namespace {name} {{\n" + "\n".join(lines) + "\n}", f"{name}::use(h);", True)
