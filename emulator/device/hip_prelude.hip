// Read before every HIP file.
#include <hip/hip_version.h>

// What clang 22 lacks that the clangs of older ROCm releases had.
#if HIP_VERSION_MAJOR < 6
typedef _Float16 hw_half_pair __attribute__((ext_vector_type(2)));

extern "C" inline __device__ _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) {
    return __builtin_amdgcn_rcph(x);
}

extern "C" inline __device__ hw_half_pair __llvm_amdgcn_rcp_2f16(hw_half_pair x) {
    return hw_half_pair{__builtin_amdgcn_rcph(x.x), __builtin_amdgcn_rcph(x.y)};
}
#endif
