// The GPU back end with all the kernels. It is one translation unit, since a vendor's headers take
// longer to compile than any of these files.
#include "../../runtime_shim/gpu/backend.cu"
#include "../../runtime_shim/gpu/cholesky.cu"
#include "../../runtime_shim/gpu/gemm.cu"
#include "../../runtime_shim/gpu/solver.cu"
#include "../multi_tensor/gpu.cu"
#include "../rnn/gpu.cu"

hw_status hw::register_kernels() {
    HW_TRY(register_multi_tensor());
    return register_rnn();
}
