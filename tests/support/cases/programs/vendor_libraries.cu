// One small problem with a known answer for each library that the emulator models.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <curand_kernel.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <cmath>
#include <cstdio>
#include <vector>

static int failures;
#define CHECK(condition) ((condition) || printf("FAIL at line %d\n", (failures++, __LINE__)))

template <class T> static T *on_device(std::vector<T> values) {
    T *copy;
    cudaMalloc(&copy, values.size() * sizeof(T));
    cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

template <class T> static bool holds(const T *memory, std::vector<double> wanted) {
    std::vector<T> found(wanted.size());
    cudaMemcpy(found.data(), memory, found.size() * sizeof(T), cudaMemcpyDeviceToHost);
    for (size_t i = 0; i < found.size(); i++)
        if (!(fabs(found[i] - wanted[i]) < 1e-5))
            return false;
    return true;
}

static void transforms() {
    cufftHandle forward, back;
    float *real = on_device<float>({1, 2, 3, 4, 0, 1, 0, 0}), *spectrum = on_device(std::vector<float>(12));
    cufftPlan1d(&forward, 4, CUFFT_R2C, 2), cufftPlan1d(&back, 4, CUFFT_C2R, 2);
    CHECK(!cufftExecR2C(forward, real, (cufftComplex *)spectrum) && holds(spectrum, {10, 0, -2, 2, -2, 0, 1, 0, 0, -1, -1, 0}));
    CHECK(!cufftExecC2R(back, (cufftComplex *)spectrum, real) && holds(real, {4, 8, 12, 16, 0, 4, 0, 0}));
    double *square = on_device<double>({1, 0, 2, 0, 3, 0, 4, 0});
    cufftDestroy(forward), cufftPlan2d(&forward, 2, 2, CUFFT_Z2Z);
    CHECK(!cufftExecZ2Z(forward, (double2 *)square, (double2 *)square, CUFFT_INVERSE) && holds(square, {10, 0, -2, 0, -4, 0, 0, 0}));
}

static void solvers() {
    cusolverDnHandle_t solver;
    cublasHandle_t blas;
    cusolverDnCreate(&solver), cublasCreate(&blas);
    int *info = on_device<int>({7}), *pivots = on_device<int>({0, 0}), room, status;
    double *a = on_device<double>({2, 1, 1, 2}), *values = on_device<double>({0, 0}), one = 1, two = 2;
    cusolverDnDsyevd_bufferSize(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, 2, a, 2, values, &room);
    double *work = on_device(std::vector<double>(room + 4096));
    cusolverDnDsyevd(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, 2, a, 2, values, work, room, info);
    CHECK(holds(values, {1, 3}) && holds(info, {0}));
    double *b = on_device<double>({5, 11});
    a = on_device<double>({1, 3, 2, 4});
    cusolverDnDgetrf(solver, 2, 2, a, 2, work, pivots, info);
    cusolverDnDgetrs(solver, CUBLAS_OP_N, 2, 1, a, 2, pivots, b, 2, info);
    CHECK(holds(b, {1, 2}) && holds(pivots, {2, 2}));
    a = on_device<double>({2, 9, 1, 4});
    cublasDtrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, 2, 1, &two, a, 2, b, 2);
    CHECK(holds(b, {0.5, 1}));
    cublasDgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, &one, a, 2, &two, a, 2, work, 2);
    CHECK(holds(work, {6, 19, 11, 12}));
    double **columns = on_device<double *>({on_device<double>({1, 1})}), **sides = on_device<double *>({b});
    cublasDgelsBatched(blas, CUBLAS_OP_N, 2, 1, 1, columns, 2, sides, 2, &status, info, 1);
    CHECK(!status && holds(b, {0.75}));
}

static void epilogues() {
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t how;
    cublasLtMatrixLayout_t square;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t found;
    cublasLtCreate(&handle), cublasLtMatmulDescCreate(&how, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 2, 2, 2), cublasLtMatmulPreferenceCreate(&preference);
    float *a = on_device<float>({1, 2, 3, 4}), *d = on_device<float>({0, 0, 0, 0}), *bias = on_device<float>({-6, 1}), one = 1, zero = 0;
    cublasOperation_t transposed = CUBLAS_OP_T;
    cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_RELU_BIAS;
    cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_TRANSA, &transposed, sizeof transposed);
    cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    int count;
    cublasLtMatmulAlgoGetHeuristic(handle, how, square, square, square, square, preference, 1, &found, &count);
    cublasLtMatmul(handle, how, &one, a, square, a, square, &zero, d, square, d, square, &found.algo, nullptr, 0, nullptr);
    CHECK(count == 1 && holds(d, {0, 12, 5, 26}));
}

static void sparse_matrices() {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    cusparseSpSVDescr_t solve;
    double *in = on_device<double>({1, 2}), *out = on_device<double>({1, 1}), one = 1;
    cusparseCreate(&handle), cusparseSpSV_createDescr(&solve);
    cusparseCreateCsr(&a, 2, 2, 3, on_device<int>({0, 1, 3}), on_device<int>({0, 0, 1}), on_device<double>({2, 1, 4}),
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    cusparseCreateDnVec(&x, 2, in, CUDA_R_64F), cusparseCreateDnVec(&y, 2, out, CUDA_R_64F);
    void *work = on_device(std::vector<char>(1 << 16));
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    cusparseSpMV(handle, plain, &one, a, x, &one, y, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, work);
    CHECK(holds(out, {3, 10}));
    size_t room;
    cusparseSpSV_bufferSize(handle, plain, &one, a, y, x, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, solve, &room);
    cusparseSpSV_analysis(handle, plain, &one, a, y, x, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, solve, work);
    cusparseSpSV_solve(handle, plain, &one, a, y, x, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, solve);
    CHECK(holds(in, {1.5, 2.125}));
}

__global__ void subtract_draws(float *uniform, float *normal) {
    curandState state;
    curand_init(77, 5 + threadIdx.x, 1, &state);
    uniform[threadIdx.x] -= curand_uniform(&state);
    curand_init(77, threadIdx.x, 0, &state);
    normal[2 * threadIdx.x] -= curand_normal(&state);
    normal[2 * threadIdx.x + 1] -= curand_normal(&state);
}

static void random_numbers() {
    curandGenerator_t generator;
    float *uniform = on_device<float>({1, 1}), *normal = on_device<float>({1, 1, 1, 1});
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(generator, 77);
    curandGenerateNormal(generator, normal, 4, 0, 1);
    curandSetGeneratorOffset(generator, 4096 + 5);
    curandGenerateUniform(generator, uniform, 2);
    subtract_draws<<<1, 2>>>(uniform, normal);
    CHECK(holds(uniform, {0, 0}) && holds(normal, {0, 0, 0, 0}));
}

int main() {
    transforms(), solvers(), epilogues(), sparse_matrices(), random_numbers();
    if (!failures)
        puts("PASS");
}
