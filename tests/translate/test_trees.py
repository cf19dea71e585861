"""What goes where, and what a file learns from the files around it."""

import json
import os

import pytest
from toolchain import compile_hip, hipcc, rocm_include, run
from trees import CUDA, HIP, NEEDS_SUPPORT, make, read


def test_a_folder_is_ported_with_everything_in_it(hipwright, tmp_path):
    source = tmp_path / "src"
    make(source, {"a.h": CUDA, "sub/b.h.in": CUDA, "notes.txt": CUDA, "k.hip": CUDA, ".git/x": ""})
    make(source, {"run.sh": "true\n", "list.def": CUDA, "uses.h": '#include "list.def"\n'})
    make(tmp_path, {"elsewhere.h": CUDA})
    (source / "run.sh").chmod(0o755)
    (source / "obj").mkdir()
    (source / "inner.h").symlink_to("a.h")
    (source / "outer.h").symlink_to("../elsewhere.h")
    (source / "sub/loop").symlink_to("..")
    os.mkfifo(source / "pipe.h")
    hipwright("translate", "src", "-o", "out")
    ported = dict.fromkeys(["a.h", "sub/b.h.in", "list.def", "outer.h"], HIP)
    assert read(tmp_path / "out") | {".git/x": ""} == read(source) | ported
    assert os.access(tmp_path / "out/run.sh", os.X_OK)
    assert not (tmp_path / "out/.git").exists()


def test_a_file_brings_its_local_headers(hipwright, tmp_path):
    main = '#include "sub/a.h"\n#include "../common/b.h"\n#include <c.h>\n#include <stdio.h>\n'
    make(tmp_path, {"p/main.h": main, "p/sub/a.h": CUDA, "p/unused.h": CUDA, "inc/c.h": CUDA})
    make(tmp_path, {"common/b.h": '#include "../p/sub/a.h"\n'})
    hipwright("translate", "p/main.h", "-Iinc", "-I/usr/include", "-o", "out")
    outside = "hipwright_outside/up1"
    assert read(tmp_path / "out") == {
        "main.h": main.replace("../", f"{outside}/").replace("<c.h>", f'"{outside}/inc/c.h"'),
        "sub/a.h": HIP,
        f"{outside}/common/b.h": '#include "../../../sub/a.h"\n',
        f"{outside}/inc/c.h": HIP,
    }


def test_several_sources_keep_reaching_each_other(hipwright, tmp_path):
    make(tmp_path, {"src/a.h": '#include "../include/b.h"\n', "include/b.h": CUDA})
    hipwright("translate", "src", "include", "-o", "merged")
    assert read(tmp_path / "merged") == {"a.h": '#include "b.h"\n', "b.h": HIP}
    hipwright("translate", "src/a.h", "include/b.h", "-o", "apart")
    assert set(read(tmp_path / "apart")) == {"src/a.h", "include/b.h"}


def test_two_sources_for_one_output_are_an_error(hipwright, tmp_path):
    make(tmp_path, {"a/x.h": CUDA, "b/x.h": ""})
    assert "b/x.h: error" in hipwright("translate", "a", "b", "-o", "out", status=1).stderr
    assert read(tmp_path / "out") == {"x.h": HIP}


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        (["--exclude", "build"], {"a.cuh", "b.h", "sub/c.cuh"}),
        (["--exclude", "*.cuh", "--exclude", "./build/"], {"b.h", "sub/build/e.h"}),
        (["--include", "a.*"], {"a.cuh", "b.h"}),
        (["--include", "**/*.cuh", "--exclude", "b.h"], {"a.cuh", "sub/c.cuh"}),
    ],
)
def test_globs(hipwright, tmp_path, options, taken):
    files = dict.fromkeys(["b.h", "sub/c.cuh", "build/d.h", "sub/build/e.h"], CUDA)
    make(tmp_path / "src", files | {"a.cuh": '#include "b.h"\n'})
    hipwright("translate", "src", "-o", "out", *options)
    assert set(read(tmp_path / "out")) == taken


def test_names_and_macros_are_known_across_files(hipwright, tmp_path):
    header = "struct cuComplex {};\n#define GPU(name) cuda##name\n"
    user = '#include "own.h"\ncuComplex c; void f() { GPU(FreeHost)(0); }\n'
    other = "#include <cuComplex.h>\ncuComplex c;\n"
    make(tmp_path / "src", {"include/own.h": header, "user.h": user, "other.h": other})
    hipwright("translate", "src", "-o", "out")
    assert read(tmp_path / "out") == {
        "include/own.h": header.replace("cuda##", "hip##"),
        "user.h": user.replace("FreeHost", "HostFree"),
        "other.h": "#include <hip/hip_complex.h>\nhipComplex c;\n",
    }


def test_a_local_header_may_have_a_toolkit_name(hipwright, tmp_path):
    include = '#include "vector_types.h"\n'
    make(tmp_path / "src", {"a/vector_types.h": "", "a/x.h": include, "b/y.h": include})
    hipwright("translate", "src", "-o", "out")
    ports = read(tmp_path / "out")
    assert (ports["a/x.h"], ports["b/y.h"]) == (include, "#include <hip/hip_runtime.h>\n")


def test_standard_output_names_the_headers_that_it_leaves(hipwright, tmp_path):
    make(tmp_path, {"a.h": '#include "b.h"\n' + CUDA, "b.h": CUDA})
    result = hipwright("translate", "a.h")
    assert result.stdout == '#include "b.h"\n' + HIP
    assert "b.h is included and needs porting too" in result.stderr


@pytest.mark.slow
def test_support_headers_work_wherever_a_header_is_included(hipwright, tmp_path):
    nested = 'namespace n {\n#include "sub/uses.h"\n}\nextern "C" {\n#include "sub/uses.h"\n}\n'
    in_c = '#include <cuda_runtime_api.h>\n#include "sub/uses.h"\n'
    in_c += "void f(cudaMemLocation l) { cudaMemPrefetchAsync(0, 1, l, 0, 0); }\n"
    in_c += "void g(cudaMemLocation l) { cudaMemAdvise(0, 1, cudaMemAdviseSetReadMostly, l); }\n"
    make(tmp_path / "src", {"sub/uses.h": NEEDS_SUPPORT, "nested.cu": nested, "host.c": in_c})
    hipwright("translate", "src", "-o", "out")
    compile_hip(tmp_path / "out/nested.cu")
    flags = ["-D__HIP_PLATFORM_AMD__", f"-isystem{rocm_include()}", "-Wall", "-Werror"]
    run(["gcc", *flags, "-c", "host.c"], cwd=tmp_path / "out")


def test_the_project_file_gives_the_defaults(hipwright, tmp_path):
    project = {
        "version": 1,
        "sources": ["src"],
        "output": "hip",
        "exclude": "*.md",
        "cuda_arch": 700,
    }
    make(tmp_path, {"src/a.h": "int a = __CUDA_ARCH__;", "src/b.md": ""})
    make(tmp_path, {"hipwright.json": json.dumps(project).encode("utf-8-sig")})
    hipwright("translate")
    assert read(tmp_path / "hip") == {"a.h": "int a = 700 /* __CUDA_ARCH__ */;"}
    hipwright("translate", "--cuda-arch", "sm_90a", "-o", "other")
    assert "900" in read(tmp_path / "other")["a.h"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"sources": "src",\n}', "hipwright.json:2:1"),
        ('{"source": "src"}', '"source" is not a setting'),
        ('{"version": 2}', '"version" takes 1'),
        ('{"sources": "src", "warp": 64}', '"warp" takes 32 or native'),
    ],
)
def test_a_wrong_project_file_is_explained(hipwright, tmp_path, text, message):
    make(tmp_path, {"hipwright.json": text})
    assert message in hipwright("translate", status=2).stderr


def test_check_gives_the_findings_and_writes_nothing(hipwright, tmp_path):
    make(tmp_path, {"src/a.cu": "#include <nvml.h>\n" + CUDA})
    before = read(tmp_path, bookkeeping=True)
    checked = hipwright("check", "-q", "src", status=1)
    assert read(tmp_path, bookkeeping=True) == before
    assert checked.stderr == hipwright("translate", "-q", "src", "-o", "out", status=1).stderr


@pytest.mark.slow
def test_check_compile_names_the_original(hipwright, tmp_path):
    hipcc()
    good = "#include <a.h>\nint main() { release(0); }\n"
    make(tmp_path / "s", {"include/a.h": CUDA, "$(touch x).cu": good, "bad.cu": "\nint a = b;\n"})
    messages = hipwright("check", "s", "--compile", status=1).stderr
    assert "s/bad.cu:2:9: error: use of undeclared identifier 'b'" in messages
    assert messages.count("[HW4001]") == 1
    assert set(os.listdir(tmp_path)) == {"s"}


def test_links_lead_to_ports_and_keep_their_own_headers(hipwright, tmp_path):
    make(tmp_path, {"common/k.h": '#include "n.h"\n', "common/n.h": "theirs", "app/n.h": "ours"})
    make(tmp_path, {"app/a.h": CUDA, "app/b.txt": CUDA})
    for link, target in {"k.h": "../common/k.h", "round.h": "../app/a.h", "b.h": "b.txt"}.items():
        (tmp_path / "app" / link).symlink_to(target)
    (tmp_path / "app/n.h").chmod(0o600)
    hipwright("translate", "app", "-o", "out")
    expected = {"k.h": '#include "n.h"\n', "round.h": "-> a.h", "a.h": HIP, "b.h": HIP}
    assert read(tmp_path / "out") == read(tmp_path / "app") | expected
    assert (tmp_path / "out/n.h").stat().st_mode & 0o777 == 0o600


def test_macros_that_configure_cuda_configure_hip(hipwright, tmp_path):
    make(tmp_path, {"a.cpp": "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n#include <cuda.h>\n"})
    assert "#define HIP_API_PER_THREAD_DEFAULT_STREAM" in hipwright("translate", "a.cpp").stdout


def test_a_host_file_gets_the_header_that_its_device_branches_need(hipwright, tmp_path):
    (tmp_path / "a.h").write_text("#ifdef __CUDACC__\ntypedef float2 Pair;\n#endif\n")
    (tmp_path / "a.cpp").write_text('#include "a.h"\n')
    hipwright("translate", "a.cpp", "-o", "out")
    assert (tmp_path / "out/a.cpp").read_text().startswith('#include "hipwright_support/base.h"')


def test_thrust_headers_that_cuda_includes_along_the_way_are_added(hipwright, tmp_path):
    use = "void f(int *p) { thrust::sequence(p, p + 2); }\n"
    for header, is_added in (("sort", True), ("sequence", False)):
        (tmp_path / "a.cu").write_text(f"#include <thrust/{header}.h>\n{use}")
        assert ("<thrust/tabulate.h>" in hipwright("translate", "a.cu").stdout) == is_added


def test_for_rocm_5_any_pair_in_a_kernel_may_be_half2(hipwright, tmp_path):
    kernel = "template <class P> __global__ void k(P *p) { p[threadIdx.x].x = 0; }\n"
    (tmp_path / "a.cu").write_text("#include <cuda_fp16.h>\n" + kernel)
    assert hipwright("translate", "a.cu").stdout.endswith(kernel)
    assert "{ hw_halves(p[threadIdx.x]).x" in hipwright("translate", "a.cu", "--rocm", "5.7").stdout


SET, READ = (f'asm("{name}.u32 %0, %0, 1;" : "+r"(a));' for name in ("add.cc", "addc"))


@pytest.mark.parametrize(
    ("body", "lasts"),
    [
        (f"{SET} for (;;) {{ if (a) {READ} }}", False),
        (f"{SET} if (a) {{ {SET} }} {READ}\n#if 0\n}} void g() {{ {READ}\n#endif\n", False),
        (f"if (a) {SET} else {READ}", True),
        (f"if (a) {{ {SET} }} {READ}", True),
        (f"switch (a) {{ case 0: a++; {SET} break; default: {READ} }}", True),
    ],
)
def test_a_carry_outlasts_its_function_only_if_it_must(hipwright, tmp_path, body, lasts):
    (tmp_path / "a.cu").write_text(f"__device__ void f(unsigned a) {{ {body} }}\n")
    port = hipwright("translate", "a.cu").stdout
    assert ("= hw_port::ptx::lasting_carry()" in port) == lasts


def test_a_lock_is_followed_from_its_header_to_its_callers(hipwright, tmp_path):
    lock = "#define TAKE(m) while (atomicCAS(m, 0, 1))\n__device__ void give(int *m) { *m = 0; }\n"
    kernel = '#include "lock.h"\n__global__ void k(int *p) { TAKE(p); p[1]++; give(p); }\n'
    make(tmp_path / "src", {"lock.h": lock, "a.cu": kernel})
    hipwright("translate", "src", "-o", "out")
    assert "HW_TAKE_TURNS(1) { TAKE(p); p[1]++; give(p); }" in (tmp_path / "out/a.cu").read_text()
    assert "HW1011" in hipwright("check", "src/lock.h", status=1).stderr


def test_a_carry_flag_that_a_callee_sets_afresh_is_shared_with_it(hipwright, tmp_path):
    setter = 'asm("add.cc.u32 %0, %0, 1;" : "+r"(a));'
    text = f"__device__ void g(int &a) {{ {setter} }}\n__device__ void h(int &) {{}}\n"
    text += (
        f'__device__ void f(int &a) {{ {setter} CALL(a); asm("addc.u32 %0, 0, 0;" : "=r"(a)); }}'
    )
    for callee, count in [("g", 3), ("h", 0)]:
        make(tmp_path, {"a.cu": text.replace("CALL", callee)})
        assert (
            hipwright("translate", "a.cu").stdout.count("= hw_port::ptx::lasting_carry()") == count
        )


FEATURES = """#if __CUDA_ARCH__ >= 900
#define NEW
#endif
#ifdef __HIP_PLATFORM_AMD__
#define GCN
#endif
#if defined(NEW) || 0
#define NEWER 1
#else
#define NEWER 0
#endif
#define OLD 1
"""


@pytest.mark.parametrize(
    ("condition", "status"),
    [
        ("defined(NEW)", 0),
        ("NEWER", 0),
        ("!OLD", 0),
        ("OLD", 1),
        ("UNKNOWN", 1),
        ("defined NEWER", 1),
    ],
)
def test_branches_that_feature_macros_switch_off(hipwright, tmp_path, condition, status):
    source = f"""#include "features.h"
        #if {condition}
        #include <nvml.h>
        #endif
        #ifdef GCN
        __global__ void k(float *p) {{ asm("v_add_f32 %0, %0, %0" : "+v"(*p)); }}
        #endif
    """
    make(tmp_path, {"features.h": FEATURES, "a.cu": source})
    said = hipwright("check", "a.cu", status=status).stderr
    assert "nvml.h" in said and "PTX" not in said
