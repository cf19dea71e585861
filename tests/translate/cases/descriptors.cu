#include <cublasLt.h>
#include <cuda.h>
void multiply(CUcontext *context, CUdevice device) {
    CUctxCreateParams parameters = {};
    cuCtxCreate(context, &parameters, 0, device);
    cublasLtMatmulDescOpaque_t operation = {};
    cublasLtMatrixLayoutOpaque_t layout = {};
    cublasLtMatmulPreferenceOpaque_t preference = {};
    cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatrixLayoutInit(&layout, CUDA_R_32F, 4, 4, 4);
    cublasLtMatmulPreferenceInit(&preference);
    char yes = 1;
    cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_FAST_ACCUM, &yes, 1);
    cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_TRANSA, &yes, 1);
}
