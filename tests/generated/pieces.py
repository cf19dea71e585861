"""What a generated kernel is made of. Each piece stands alone and folds its results into `h`."""

from dataclasses import dataclass
from random import Random

COMPONENTS = {
    "char": "signed char",
    "uchar": "unsigned char",
    "short": "short",
    "ushort": "unsigned short",
    "int": "int",
    "uint": "unsigned",
    "long": "long",
    "longlong": "long long",
    "ulonglong": "unsigned long long",
    "float": "float",
    "double": "double",
}
BOTH = "__host__ __device__"


@dataclass(frozen=True)
class Piece:
    """The statements see `h`, a random word `r`, and in a kernel also `lane`, `warp` and `all`."""

    declarations: str
    statements: str
    runs_on_host: bool = False


def vector(rng: Random) -> tuple[str, int]:
    return rng.choice([*COMPONENTS, "float", "float", "int"]), rng.randint(1, 4)


def fold(*values: str) -> str:
    return " ".join(f"fold(h, {value});" for value in values)
