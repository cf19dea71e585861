// nvcc takes these with --expt-relaxed-constexpr.
#include <array>
#include <optional>
#include <stdexcept>
#include <variant>
__global__ void kernel(std::array<int, 3> row, std::optional<int> maybe, std::variant<int, float> either, int *out) {
    *out = row.at(*out) + maybe.value() + std::get<int>(either);
}
int main() {
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    *out = 2;
    std::array<int, 3> row = {0, 0, 10};
    kernel<<<1, 1>>>(row, 20, 1, out);
    cudaDeviceSynchronize();
    try { return row.at(*out); } catch (const std::out_of_range &) { return *out; }
}
