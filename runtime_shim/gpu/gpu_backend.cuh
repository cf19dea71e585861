// Shared by the parts of the GPU back end.
#pragma once

#include "../gpu.cuh"

namespace hw {

// Fills in the table's BLAS operations, if the build has a BLAS, and returns its name.
const char *add_blas(hw_backend &table);

// Likewise its solver's.
void add_solver(hw_backend &table);

hw_status register_portable_gemm();
hw_status register_portable_cholesky();

// Defined by the kernels that are linked into the same plug-in.
hw_status register_kernels();

} // namespace hw
