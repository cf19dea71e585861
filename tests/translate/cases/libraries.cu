#include <cublas_v2.h>
#include <cub/block/block_scan.cuh>
#include <cudnn.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nccl.h>
#include <nvtx3/nvToolsExt.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>
namespace mine { namespace cuda { int cub; } }
namespace blocks = cub;
#define GEMM(type) cublas##type##gemm
__global__ void scan(int *v) {
    using Scan = cub::BlockScan<int, 64, cub::BLOCK_SCAN_RAKING>;
    __shared__ Scan::TempStorage storage;
    Scan(storage).InclusiveSum(v[threadIdx.x], v[threadIdx.x]);
}
void use(cublasHandle_t h, cudaStream_t s, float *x, cuComplex *z, __half *y, ncclComm_t comm) {
    nvtxRangePushA("cublasSgemm");
    GEMM(S)(h, CUBLAS_OP_N, CUBLAS_OP_T, 1, 1, 1, x, x, 1, x, 1, x, x, 1);
    cublasCscal(h, mine::cuda::cub, z, z, 1);
    cublasHgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, y, y, 1, y, 1, y, y, 1);
    cublasGemmEx(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, x, y, CUDA_R_16F, 1, y, CUDA_R_16F, 1, x, x,
                 CUDA_R_32F, 1, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
    thrust::sort(thrust::cuda::par.on(s), x, x + 4);
    cufftHandle plan;
    cufftPlan1d(&plan, 8, CUFFT_C2C, 1);
    cusolverDnHandle_t solver;
    cusolverDnCreate(&solver);
    cusolverDnSpotrf(solver, CUBLAS_FILL_MODE_LOWER, 1, x, 1, x, 1, nullptr);
    cusparseSpMatDescr_t a;
    cusparseCreateCsr(&a, 1, 1, 1, x, x, x, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    ncclAllReduce(x, x, 1, ncclFloat, ncclSum, comm, s);
}
void softmax(cudnnHandle_t h, cudnnTensorDescriptor_t d, float *one, float *x, float *zero) {
    cudnnSoftmaxForward(h, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, one, d, x, zero, d,
                        x + cudaSuccess);
}
