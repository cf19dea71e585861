"""--map: our own format, and hipify_torch's custom maps."""

import json
import os
import random
import re

import pytest
from toolchain import ROOT
from trees import make, read


@pytest.fixture
def port(hipwright, tmp_path):
    def run(text, *maps, status=0, name="a.h"):
        flags = []
        for number, rows in enumerate(maps):
            content = rows if "custom_map" in rows else {"version": 1, **rows}
            make(tmp_path, {f"{number}.json": json.dumps(content)})
            flags += ["--map", f"{number}.json"]
        make(tmp_path, {name: text})
        return hipwright("translate", name, *flags, status=status)

    return run


@pytest.mark.parametrize(
    ("names", "before", "after"),
    [
        ({"cudaFree": "myFree"}, "cudaFree(p); cudaMalloc(q);", "myFree(p); hipMalloc(q);"),
        ({"cudaFree": "myFree"}, 's.cudaFree("cudaFree");', 's.cudaFree("cudaFree");'),
        ({"cudaMallocHost": "pin"}, "cudaMallocHost(&p, 1);", "pin(&p, 1);"),
        ({"__shfl_sync": {"keep": True}}, "__shfl_sync(m, x, 0);", "__shfl_sync(m, x, 0);"),
        ({"cudaSignalExternalSemaphoresAsync": ""}, "cudaSignalExternalSemaphoresAsync;", ";"),
        (
            {"nv_put": "roc_put"},
            "void nv_put(); x.nv_put(); nv_put2;",
            "void roc_put(); x.roc_put(); nv_put2;",
        ),
        ({"nv::a": "roc::b", "nv": "amd"}, "nv :: a(); nv::c();", "roc::b(); amd::c();"),
        ({"cub::WarpScan": "my::Scan"}, "cub::WarpScan<int> s;", "my::Scan<int> s;"),
        (
            {"inline": "INLINE", "if": "IF"},
            "#if 1\ninline int f();\n#endif",
            "#if 1\nINLINE int f();\n#endif",
        ),
        ({"__CUDA_ARCH__": "MY_ARCH"}, "#if __CUDA_ARCH__ > 1\n#endif", "#if MY_ARCH > 1\n#endif"),
        (
            {"cudaFree": "exact", "cudaFr*": "long*", "cuda*": "x*"},
            "cudaFree(p); cudaFreeHost(p); cudaMalloc(p); cudaMine;",
            "exact(p); longeeHost(p); xMalloc(p); cudaMine;",
        ),
    ],
)
def test_names(port, names, before, after):
    assert port(before, {"names": names}).stdout == after


def test_a_map_goes_before_the_rules(port):
    text = "void f() { cudaFree(a); cudaFree(b); cudaGetLastError(); g(prop.warpSize); }"
    text += " auto prop = *at::cuda::getCurrentDeviceProperties();"
    assert "hw_get_last_error(); g(hw_as_ported(" in port(text, name="a.cu").stdout
    names = {"cudaGetLastError": "mine", "warpSize": {"keep": True}}
    assert "mine(); g(prop.warpSize)" in port(text, {"names": names}, name="a.cu").stdout


def test_a_tag_follows_its_type(port):
    tables = "".join(path.read_text() for path in (ROOT / "hipify/names").glob("*.tsv"))
    keyword, name = re.search(r"^(struct|enum) (\w+)\t", tables, re.M).groups()
    text = f"{keyword} {name} x;"
    assert port(text, {"names": {name: "mine"}}).stdout == f"{keyword} mine x;"
    assert port(text, {"base": "none"}).stdout == text


def test_a_pasted_name_follows_the_map(port):
    text = "#define CALL(x) cuda##x\nCALL(Free)(p);\n"
    assert "my##x" in port(text, {"names": {"cudaFree": "myFree"}}).stdout


def test_no_counterpart_and_caveats(port):
    names = {"cudaFree": {"none": "use the pool"}, "old": {"to": "new_", "note": "it blocks"}}
    result = port("cudaFree(p); old();", {"names": names}, status=1)
    assert result.stdout == "cudaFree(p); new_();"
    assert re.search(r"a.h:1:1: error: .*HW1001.*= use the pool", result.stderr, re.S)
    assert re.search(r"a.h:1:14: warning: .*HW1007.*= it blocks", result.stderr, re.S)


def test_a_map_supplies_what_has_no_counterpart(port):
    text = "#include <nvml.h>\ncudaOccupancyMaxActiveClusters(a);"
    port(text, status=1)
    rows = {"names": {"cudaOccupancyMaxActiveClusters": "one"}, "headers": {"nvml.h": "smi.h"}}
    assert port(text, rows).stdout == "#include <smi.h>\none(a);"


def test_headers(port, tmp_path):
    make(tmp_path, {"mine.h": ""})
    headers = {"mine.h": "ours.h", "nv/*": "roc/*", "cuda_fp16.h": {"keep": True}, "cub/*": "my/*"}
    text = (
        '#include "mine.h"\n#include <nv/a/b.h>\n#include <cuda_fp16.h>\n#include <cub/cub.cuh>\n'
    )
    assert port(text, {"headers": headers}).stdout == (
        '#include "ours.h"\n#include <roc/a/b.h>\n#include <cuda_fp16.h>\n#include <my/cub.cuh>\n'
    )
    result = port("#include <x.h>\n", {"headers": {"x.h": {"none": "drop it"}}}, status=1)
    assert "HW1002" in result.stderr and "drop it" in result.stderr


def test_a_later_map_wins(port):
    first = {"names": {"cudaFree": "a", "mine": "b"}, "headers": {"x.h": "a.hpp"}}
    second = {"names": {"cuda*": "c*", "mi*": "d*"}, "headers": {"x*": "b*"}}
    result = port("#include <x.h>\ncudaFree(mine);", first, second)
    assert result.stdout == "#include <b.h>\ncFree(dne);"


def test_a_custom_map_replaces_text_first(port):
    rows = {"<cuda_fp8.h>": '"my8.h"', "myAlloc(": "cudaMalloc((void **)", "nv": "A", "nvx": "nv"}
    text = '#include <cuda_fp8.h>\nmyAlloc(&p, 1); // env nvx\n"nv"'
    assert port(text, {"custom_map": rows}).stdout == (
        '#include "my8.h"\nhipMalloc((void **)&p, 1); // eA nv\n"A"'
    )


def test_a_custom_map_agrees_with_a_regular_expression(port):
    rng = random.Random(6)
    for _ in range(10):
        rows = {"".join(rng.choices("ab;", k=rng.randint(1, 4))): str(n) for n in range(12)}
        text = "".join(rng.choices("ab; ", k=400))
        longest_first = "|".join(sorted(rows, key=len, reverse=True))
        expected = re.sub(longest_first, lambda match, rows=rows: rows[match[0]], text)
        assert port(text, {"custom_map": rows}).stdout == expected


def test_a_custom_map_does_not_make_a_file_count_as_hip(port):
    text = "#include <cuda_runtime.h>\n__device__ int f(int x) { return __shfl_sync(~0u, x, 0); }"
    rows = {"custom_map": {"cuda_runtime.h": "hip/hip_runtime.h"}}
    assert "return hw_shfl_sync(" in port(text, rows, name="a.cu").stdout


def test_a_custom_map_in_place_keeps_the_true_original(hipwright, tmp_path):
    make(
        tmp_path, {"src/a.h": "old;", "m.json": '\ufeff{"custom_map": {"old": "x", "old": "old2"}}'}
    )
    for _ in range(2):
        hipwright("translate", "src", "--in-place", "--map", "m.json")
        assert read(tmp_path / "src") == {"a.h": "old2;"}
    hipwright("clean", "src")
    assert read(tmp_path / "src", bookkeeping=True) == {"a.h": "old;"}


def test_a_custom_map_cannot_blow_a_file_up(port):
    result = port("x" * 40_000, {"custom_map": {"x": "y" * 1000}}, status=1)
    assert "HW2005" in result.stderr and result.stdout == "x" * 40_000


def test_the_example_for_another_vendor(hipwright, tmp_path):
    flags = ["--map", ROOT / "examples/other_vendor/musa.json"]
    source = ROOT / "examples/warp_sum/warp_sum.cu"
    result = hipwright("translate", source, *flags)
    assert result.stdout == source.read_text().replace("cuda", "musa") and not result.stderr
    text = (
        "#include <cub/cub.cuh>\n#include <cooperative_groups.h>\n#include <cublas_v2.h>\n"
        "#if defined(__CUDACC__) || defined(__HIPCC__)\n#if __CUDA_ARCH__ > 200\n"
        'CUresult r = cuInit(0); cub::WarpScan<int> s; cublasHandle_t h; asm("exit;");\n'
        "#endif\n#endif\n"
    )
    make(tmp_path, {"a.cu": text, "b.cu": "cudnnCreate(&h);"})
    for old, new in [("cublas_v2", "mublas"), ("__CUDA", "__MUSA"), ("CUr", "MUr"), ("cuI", "muI")]:
        text = text.replace(old, new)
    assert hipwright("translate", "a.cu", *flags).stdout == text.replace("cublasH", "mublasH")
    assert "no counterpart in the map" in hipwright("translate", "b.cu", *flags, status=1).stderr


@pytest.mark.parametrize(("typed", "plain"), [("<nvml.h>", "nvml.h"), ("[HW1002]", "HW1002")])
def test_explain_takes_a_word_as_a_message_shows_it(hipwright, typed, plain):
    assert hipwright("explain", typed).stdout == hipwright("explain", plain).stdout


@pytest.mark.parametrize(
    ("word", "answer"),
    [
        ("thrust/sort.h", "<thrust/sort.h> stays"),
        ("thrust/system/cuda/vector.h", "becomes <thrust/system/hip/vector.h>"),
        ("CUDART_VERSION", "where its value counts: 13000"),
    ],
)
def test_explain_answers_for_the_very_word(hipwright, word, answer):
    assert answer in hipwright("explain", word).stdout


def test_explain_reads_maps(hipwright, tmp_path):
    make(tmp_path, {"m.json": '{"version": 1, "names": {"cudaFree": "myFree"}}'})
    assert hipwright("explain", "cudaFree", "--map", "m.json").stdout == "cudaFree becomes myFree\n"


def own(**members):
    return json.dumps({"version": 1, **members})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1"),
        ("[]", 'with "version"'),
        ("[" * 5000, "depth"),
        ('{"version": 2}', '"version" takes 1'),
        ('{"version": 1, "names": {"ab": "c", "ab": "d"}}', "duplicate"),
        ("{}".encode("utf-16"), "UTF-16"),
        (own(name={}), '"name" is not a part'),
        (own(base="musa"), '"base" takes'),
        (own(names=[]), "takes an object"),
        (own(names={"a b": "c"}), "is not a name"),
        (own(names={"ab::": "c"}), "is not a name"),
        (own(names={"ab": "c\nd"}), "line break"),
        (own(names={"ab": {"keep": False}}), "takes a string"),
        (own(names={"ab": {"none": ""}}), "takes a string"),
        (own(names={"ab": "c" * 2000}), "longer than"),
        (own(names={"nothing*": "c*"}), "matches no name"),
        (own(names={f"n{i}": "x" for i in range(60_000)}), "add more than"),
        (own(headers={"a.h": "<b.h>"}), "without quotes"),
        (own(headers={"a*.h": "b.h"}), "before its end"),
        (own(headers={"a.h": "b*"}), "has no *"),
        ('{"custom_map": {"": "x"}}', "is empty"),
        ('{"custom_map": {"a": 1}}', "takes a string"),
        ('{"custom_map": {}, "names": {}}', "needs a file without"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_map_stops_the_run(hipwright, tmp_path, text, message):
    make(tmp_path, {"src/a.h": "cudaFree(p);", "m.json": text})
    result = hipwright("translate", "src", "-o", "out", "--map", "m.json", status=2)
    assert "m.json: " in result.stderr and message in result.stderr
    assert sorted(os.listdir(tmp_path)) == ["m.json", "src"]


def test_a_missing_map_leaves_the_last_output(hipwright, tmp_path):
    make(tmp_path, {"src/a.h": "cudaFree(p);"})
    hipwright("translate", "src", "-o", "out")
    hipwright("translate", "src", "-o", "out", "--map", "none.json", status=2)
    assert read(tmp_path / "out") == {"a.h": "hipFree(p);"}
