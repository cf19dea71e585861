"""What `verify` overlooks for good reason must not hide a wrong port beside it."""

import pytest
from emulator.support import needs_cuda

pytestmark = [pytest.mark.slow, needs_cuda]

PROGRAM = """
template <class T> __global__ void kernel(T *out) {{ int t = threadIdx.x; {body} }}
int main() {{
    {element} *out, host[256];
    cudaMalloc(&out, sizeof host);
    cudaMemset(out, 0, sizeof host);
    kernel<<<1, 256>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
}}
"""
HARMLESS_RACE = """__shared__ int any, sum;
    if (!t) sum = any = 0; __syncthreads(); if (t & 1) any = 1;
    if (t % 64 == 0) atomicAdd(&sum, 1); __syncthreads(); if (!t) out[0] = sum + any;"""


@pytest.mark.parametrize(
    ("element", "body", "right", "wrong"),
    [
        ("int", HARMLESS_RACE, "atomicAdd(&sum, 1)", "sum++"),
        ("int", "out[t % 128] = t < 128 ? t + 0 : t - 128;", "+ 0", "+ 1"),
        ("long long", "out[t] = (2ll << 45) + t;", "2ll", "3ll"),
        ("int", "if (t) out[t] = t * 3; atomicCAS(out, 0, t + 1);", "* 3", "* 4"),
        ("float", "out[t] = t < 9 ? 1.0f : 3.4e38f;", "1.0f", "2.0f"),
    ],
    ids=[
        "a race beside another",
        "a write that is written over",
        "a large sum",
        "a winner beside results",
        "mostly sentinels",
    ],
)
def test_a_wrong_port_differs(hipwright, tmp_path, element, body, right, wrong):
    original = PROGRAM.format(element=element, body=body)
    port = "#include <hip/hip_runtime.h>" + original.replace("cuda", "hip")
    (tmp_path / "a.cu").write_text(original)
    for text, status in ((port, 0), (port.replace(right, wrong), 1)):
        (tmp_path / "a.hip").write_text(text)
        result = hipwright("verify", "a.cu", "--port", "a.hip", "--device", "wave64", status=status)
        assert ("differs" if status else "agrees") in result.stdout
