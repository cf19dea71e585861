#include <torch/extension.h>

at::Tensor row_sum(const at::Tensor &matrix);

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
    module.def("row_sum", &row_sum, "The sum of each row of a float matrix");
}
