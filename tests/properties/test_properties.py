"""What holds for any input, tried on seeded random projects."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest
from conftest import PROGRAM
from renaming import changed_by_renaming
from toolchain import CASES, ROOT
from trees import CUDA, NEEDS_SUPPORT, make, read

SEEDS = range(4)
REAL = sorted([*CASES.glob("*.cu"), *(Path(__file__).parents[1] / "translate/cases").glob("*.cu")])

# Tokens with blanks between them, where OLD|NEW is one that a port changes.
STATEMENTS = [
    "cudaFree|hipFree ( p ) ;",
    "cudaError_t|hipError_t e = cudaMalloc|hipMalloc ( & p , n ) ;",
    "if ( e != cudaSuccess|hipSuccess ) return ;",
    "k <<< 1 , 2 , 0 , ( cudaStream_t|hipStream_t ) s >>> ( p ) ;",
    "x = __shfl_xor_sync|hw_shfl_xor_sync ( 0xffffffff , x , 1 ) ;",
    "o . cudaFree ( my_cudaFree , cudaFreedom ) ;",
    'puts ( "cudaFree(\\"" R"x(cudaFree)")x" ) ; c = \'"\' ; n = 1\'000 ;',
]

# Statements that rules rewrite in other ways than by a new name.
HARDER = [
    "k << < 1 , 2 >> > ( p ) ; cudaDeviceSynchronize ( ) ; e = cudaGetLastError ( ) ;",
    "cudaEventCreate ( & v , cudaEventDisableTiming ) ;",
    "cudaGraphInstantiate ( & g , h , 0 ) ;",
    'asm volatile ( "add.cc.u32\t%0,%1,1;" : "=r" ( x ) : "r" ( y ) ) ;',
    "half2 h ; x = h . x + min ( a , b ) ;",
    "CUdeviceptr d ; d += 4 ; cuMemFree ( d + 4 ) ;",
    "register int w = prop . warpSize + warpSize ;",
    "x = __ballot_sync ( ~ 0u , x ) + __CUDA_ARCH__ ;",
    "cub :: WarpReduce < int > r ; atomicAdd ( p , __float2half ( 1 ) ) ;",
    "int hipFree ; cudaFree ( p ) ; CALL ( Malloc ) ( & p , 1 ) ;",
    "switch ( e ) { case cudaErrorInvalidValue : case cudaErrorStartupFailure : ; }",
]


def translate(hipwright, *args):
    """Random input may have findings. It must not crash the program, nor be a failure to write."""
    result = hipwright("translate", *args, status=None)
    assert result.returncode == (1 if ": error: " in result.stderr else 0), result.stderr
    assert re.search(r"^hipwright: ported \d+ of", result.stderr, re.M), result.stderr


def blank(rng, end):
    """Something that a compiler reads as a blank, with bytes of any encoding in it."""
    noise = "".join(rng.choices(["cudaFree", "'", '"', "<<<", "#if", "\xe9", "\xca\xcd", " "], k=4))
    return rng.choice(
        [" ", " ", " ", "\t", end, f" \\{end}", f" /*{noise}{end}*/", f" //{noise}.{end}"]
    )


def program(rng, statements):
    """A random source, and what it is with each OLD replaced by its NEW."""
    end = rng.choice(["\n", "\r\n"])
    pieces = [rng.choice(["", "\xef\xbb\xbf"])]
    for number in range(rng.randrange(1, 4)):
        guard = rng.choice(["", "", "#ifdef A", "#if 1"])
        pieces += [end, guard, end, rng.choice(["", "__device__ "]), f"void f{number}() {{"]
        for token in " ".join(rng.choices(statements, k=rng.randrange(6))).split(" "):
            pieces += [token, blank(rng, end)]
        pieces += ["}", f"{end}#endif" if guard else "", rng.choice(["", end])]
    return ["".join(p.split("|")[side] for p in pieces).encode("latin-1") for side in (0, -1)]


@pytest.mark.parametrize("seed", SEEDS)
def test_bytes_outside_edits_are_unchanged(hipwright, tmp_path, seed):
    rng = random.Random(seed)
    programs = {f"{i}.cu": program(rng, STATEMENTS) for i in range(200)}
    make(tmp_path / "src", {name: source for name, (source, _) in programs.items()})
    translate(hipwright, "src", "-o", "out")
    for name, (_, expected) in programs.items():
        port = (tmp_path / "out" / name).read_bytes()
        assert re.sub(rb"(#include .*\n)+#line 1\r?\n", b"", port, count=1) == expected, name


@pytest.mark.parametrize("seed", SEEDS)
def test_any_edit_keeps_the_lines_around_it(hipwright, tmp_path, seed):
    """Lines of plain C between statements stay as they were, and where they were."""
    rng = random.Random(seed)
    statements = [f"{s} \nint\tkept{i}\t=\t0x0{i}\t;\n" for i, s in enumerate(HARDER)]
    sources = {f"{i}.cu": program(rng, statements)[0] for i in range(200)}
    make(tmp_path / "src", sources)
    translate(hipwright, "src", "-o", "out")
    for name, source in sources.items():
        before = source.removeprefix(b"\xef\xbb\xbf").split(b"\n")
        after = re.split(rb"#line 1\r?\n", (tmp_path / "out" / name).read_bytes())[1].split(b"\n")
        assert all(a == b for a, b in zip(before, after, strict=True) if b"kept" in a), name


@pytest.mark.parametrize("seed", SEEDS)
def test_translating_twice_equals_once(hipwright, tmp_path, seed):
    rng = random.Random(seed)
    options = ["--warp", ["32", "native"][seed % 2], *(["--rocm=5.7"] * (seed // 2 % 2))]
    files = {f"real/{path.name}": path.read_bytes() for path in REAL}
    files["call.h"] = "#include <cub/cub.cuh>\n#define CALL(x) cuda##x\n"
    for i in range(100):
        text = program(rng, STATEMENTS[:5] + HARDER)[0].removeprefix(b"\xef\xbb\xbf")
        included = ["call.h", *rng.sample([n for n in files if n.endswith("h")], 1)]
        includes = "".join(f'#include "{name}"\n' for name in included)
        files[f"{i}.{rng.choice(['cu', 'cuh', 'h', 'cpp'])}"] = includes.encode() + text
    make(tmp_path / "src", files)
    translate(hipwright, "src", "-o", "once", *options)
    shutil.copytree(tmp_path / "once", tmp_path / "copy", ignore=shutil.ignore_patterns(".hip*"))
    translate(hipwright, "copy", "-o", "twice", *options)
    once, twice = read(tmp_path / "once"), read(tmp_path / "twice")
    assert once != read(tmp_path / "src")
    for name in once | twice:
        assert once.get(name) == twice.get(name), name


def test_renaming_what_a_program_declares_changes_nothing_else():
    programs = [*REAL, *(ROOT / "tests/support/cases").glob("*/*.cu")]
    # A name that ## makes a part of one of CUDA's is not the program's to change.
    projects = [[path] for path in programs if "##" not in path.read_text()]
    assert changed_by_renaming(PROGRAM, projects, ROOT) == []


def grow(rng, root):
    """Fills a folder with files, links and folders, and returns those that are not empty."""
    folders = [root]
    root.mkdir()
    for number in range(30):
        path = rng.choice(folders) / (
            rng.choice(["a", "b c", "é", "\udce9", "%2F", "-", "."]) + str(number)
        )
        kind = rng.random()
        if kind < 0.25:
            path.mkdir()
            folders.append(path)
        elif kind < 0.35:
            path.symlink_to(
                os.path.relpath(rng.choice([root / "no", *root.rglob("*")]), path.parent)
            )
        else:
            path = path.with_name(path.name + rng.choice([".cu", ".h", ".cpp", ".txt"]))
            path.write_bytes(
                rng.choice([b"", CUDA.encode(), NEEDS_SUPPORT.encode(), rng.randbytes(99)])
            )
            path.chmod(rng.choice([0o644, 0o600, 0o755, 0o444]))
    return [folder for folder in folders if any(path.is_file() for path in folder.iterdir())]


def snapshot(root):
    return read(root, bookkeeping=True), {path: path.lstat().st_mode for path in root.rglob("*")}


@pytest.mark.parametrize("seed", range(12))
def test_clean_restores_the_tree(hipwright, tmp_path, seed):
    rng = random.Random(seed)
    folders = grow(rng, tmp_path / "src")
    before = snapshot(tmp_path)
    for _ in range(4):
        where = rng.choice([["--in-place"], ["-o", "out"], ["-o", "src/hip/deep"]])
        translate(hipwright, rng.choice([*folders, *folders[:1] * 5]), *where)
        if rng.random() < 0.3:
            hipwright("clean", rng.choice(folders))
    translate(hipwright, "src", "--in-place")
    assert snapshot(tmp_path) != before
    hipwright("clean", ".")
    assert snapshot(tmp_path) == before
