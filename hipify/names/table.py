"""Reads and writes the name tables. README.md in this folder describes the columns."""

from dataclasses import astuple, dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent

# Each library has a table of its own; the value is its title in the manual.
LIBRARIES = {
    "runtime": "Runtime API",
    "driver": "Driver API",
    "device": "Device functions",
    "half": "Half precision",
    "bf16": "bfloat16",
    "fp8": "fp8, fp6 and fp4",
    "complex": "Complex numbers",
    "constants": "Math constants",
    "cg": "Cooperative groups",
    "nvrtc": "NVRTC",
    "nvtx": "NVTX",
    "blas": "cuBLAS",
    "blaslt": "cuBLASLt",
    "rand": "cuRAND",
    "fft": "cuFFT",
    "sparse": "cuSPARSE",
    "solver": "cuSOLVER",
    "dnn": "cuDNN",
    "nccl": "NCCL",
    "cub": "CUB",
    "thrust": "Thrust",
}

SUPPORT = "hipwright_support/"


@dataclass
class Row:
    cuda: str
    kind: str
    hip: str  # or "!reason", a key of reasons.tsv
    header: str = ""
    since: str = ""

    @property
    def ported(self) -> bool:
        return not self.hip.startswith("!")


def cells(name: str) -> list[list[str]]:
    """The rows of one table, without comments and blank lines."""
    lines = (FOLDER / f"{name}.tsv").read_text().splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def read(library: str) -> list[Row]:
    return [Row(*row) for row in cells(library)]


def write(library: str, rows: list[Row]) -> None:
    lines = ("\t".join(astuple(row)).rstrip() for row in sorted(rows, key=lambda row: row.cuda))
    (FOLDER / f"{library}.tsv").write_text("".join(f"{line}\n" for line in lines))


def version(text: str) -> int:
    """6.2 is 602; no version is 0."""
    major, _, minor = text.partition(".")
    return int(major or 0) * 100 + int(minor or 0)
