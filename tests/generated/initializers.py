"""Vectors in arrays, structures and unions, with braces and values left out."""

from dataclasses import dataclass, field
from random import Random

from generated.pieces import BOTH, COMPONENTS, Piece, fold, vector


@dataclass
class Shape:
    type: str
    parts: list[tuple[str, "Shape"]] = field(default_factory=list)  # how each is reached
    bounds: str = ""
    is_vector: bool = False


class Builder:
    def __init__(self, rng: Random, name: str) -> None:
        self.rng, self.name = rng, name
        self.lines: list[str] = []
        self.is_constant = True

    def fresh(self) -> str:
        return f"{self.name}_{len(self.lines)}"

    def vector(self) -> Shape:
        kind, rank = vector(self.rng)
        type_ = f"{kind}{rank}"
        if self.rng.random() < 0.2:
            alias = self.fresh()
            forms = [f"typedef {type_} {alias};", f"using {alias} = {type_};"]
            self.lines.append(self.rng.choice([*forms, f"#define {alias} {type_}"]))
            type_ = alias
        parts = [(f".{c}", Shape(COMPONENTS[kind])) for c in "xyzw"[:rank]]
        return Shape(type_, parts, is_vector=True)

    def array(self, element: Shape) -> Shape:
        length = self.rng.randint(1, 3)
        size = str(length)
        if self.rng.random() < 0.3:
            size = self.fresh()
            forms = [f"#define {size} {length}", f"constexpr int {size} = {length};"]
            self.lines.append(self.rng.choice(forms))
        parts = [(f"[{i}]", element) for i in range(length)]
        return Shape(element.type, parts, f"[{size}]{element.bounds}")

    def structure(self, depth: int) -> Shape:
        members = [self.shape(depth - 1) for _ in range(self.rng.randint(1, 3))]
        body = " ".join(f"{m.type} m{i}{m.bounds};" for i, m in enumerate(members))
        body += self.rng.choice(["", "", f" {BOTH} int one() const {{ return 1; }}"])
        body += self.rng.choice(["", "", " static const int count = 2;"])
        keyword, name = self.rng.choice(["struct"] * 5 + ["union"]), self.fresh()
        forms = [f"{keyword} {name} {{ {body} }};", f"{keyword} __align__(32) {name} {{ {body} }};"]
        if "(" not in body and "static" not in body:
            forms.append(f"typedef {keyword} {{ {body} }} {name};")
        self.lines.append(self.rng.choice(forms))
        parts = [(f".m{i}", member) for i, member in enumerate(members)]
        return Shape(name, parts[:1] if keyword == "union" else parts)

    def shape(self, depth: int) -> Shape:
        choice = self.rng.random()
        if depth > 0 and choice < 0.55:
            return self.array(self.shape(depth - 1)) if choice < 0.25 else self.structure(depth)
        return self.vector() if choice < 0.85 else Shape(self.rng.choice(["int", "float"]))

    def number(self, type_: str) -> str:
        if not self.is_constant and " " not in type_ and self.rng.random() < 0.3:
            return f"({type_})(r % {self.rng.randint(2, 99)})"
        return str(self.rng.randint(0, 99))

    def values(self, shape: Shape, may_stop: bool, has_braces: bool) -> list[str]:
        """Without braces of its own, a part ends early only at the end of the list around it."""
        count = len(shape.parts)
        if may_stop and self.rng.random() < 0.4:
            count = self.rng.randint(1, count)
        values = []
        for i, (_, part) in enumerate(shape.parts[:count]):
            if not part.parts:
                values.append(self.number(part.type))
            elif (has_braces or i > 0) and self.rng.random() < 0.5:
                values.append(self.braces(part))
            else:
                values += self.values(part, may_stop and i == count - 1, False)
        return values

    def braces(self, shape: Shape) -> str:
        if shape.is_vector and self.rng.random() < 0.15:
            named = [part for part in shape.parts if self.rng.random() < 0.6]
            if shape.type[:-1] in COMPONENTS:
                return "{" + ", ".join(f"{c} = {self.number(p.type)}" for c, p in named) + "}"
        return "{" + ", ".join(self.values(shape, True, True)) + self.rng.choice(["}", "}", ",}"])


def leaves(path: str, shape: Shape) -> list[str]:
    return [leaf for step, part in shape.parts for leaf in leaves(path + step, part)] or [path]


def initializer(rng: Random, name: str) -> Piece:
    builder = Builder(rng, name)
    shape = builder.shape(rng.randint(0, 2))
    shape = shape if shape.parts else builder.vector()
    places = ["local", "direct", "constant"]
    place = rng.choice(places if shape.bounds else [*places, "assigned", "temporary", "returned"])
    builder.is_constant = place == "constant"
    braces, type_, variable = builder.braces(shape), shape.type, f"{name}_v"
    declared = f"{type_} {variable}{shape.bounds}"
    statement = {
        "local": f"{declared} = {braces};",
        "direct": f"const {declared}{braces};",
        "assigned": f"{declared}; {variable} = {braces};",
        "temporary": f"auto {variable} = {type_}{braces};",
        "returned": f"auto {variable} = {name}_make(r);",
    }.get(place, "")
    if place == "constant":
        builder.lines.append(f"__constant__ {declared} = {braces};")
    if place == "returned":
        builder.lines.append(f"{BOTH} {type_} {name}_make(unsigned r) {{ return {braces}; }}")
    statements = f"{statement} {fold(*leaves(variable, shape))}"
    return Piece("\n".join(builder.lines), statements, place != "constant")


def generic_initializer(rng: Random, name: str) -> Piece:
    kind, rank = vector(rng)
    scalar = COMPONENTS[kind]
    value = rng.choice(["x", "S(x + 1)", f"{name}_same(x)", "box.value", "N", "7", "values[0]"])
    form = rng.choice(["V v{%s};", "V v = {%s};", "auto v = V{%s};", "V v; v = {%s};"]) % value
    declarations = f"""template <class S> {BOTH} S {name}_same(S x) {{ return x; }}
template <class V, class S, int N> {BOTH} V {name}(S x) {{
    struct {{ S value; }} box = {{x}}; S values[] = {{x}};
    {form} return v;
}}"""
    call = f"auto v = {name}<{kind}{rank}, {scalar}, 3>(r % 50 + 1);"
    return Piece(declarations, f"{call} {fold(*[f'v.{c}' for c in 'xyzw'[:rank]])}", True)
