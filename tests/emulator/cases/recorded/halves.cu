// half and bf16, whose functions are inline PTX in CUDA's headers.
#include "table.cuh"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define ONE(...) ROW(HALVES, __half, __VA_ARGS__) ROW(BFLOATS, __nv_bfloat16, __VA_ARGS__)
#define TWO(...) ROW(HALVES, __half2, __VA_ARGS__) ROW(BFLOATS, __nv_bfloat162, __VA_ARGS__)
#define H(...) ROW(HALVES, __half, __VA_ARGS__)
#define B(...) ROW(BFLOATS, __nv_bfloat16, __VA_ARGS__)
#define F(...) ROW(FLOATS, float, __VA_ARGS__)
ONE(__hadd(a, b)) ONE(__hsub_sat(a, b)) ONE(__hmul(a, b)) ONE(__hfma(a, b, c)) ONE(__hfma_relu(a, b, c)) ONE(__hneg(a)) ONE(__habs(a))
ONE(__hmax(a, b)) ONE(__hmin_nan(a, b)) ONE(__hlt(a, b)) ONE(__hneu(a, b)) ONE(__hisnan(a)) ONE(hfloor(a)) ONE(hrint(a)) ONE((float)a)
TWO(__hadd2(a, b)) TWO(__hmul2_sat(a, b)) TWO(__hfma2(a, b, c)) TWO(__hmin2(a, b)) TWO(__hge2(a, b)) TWO(__hbeq2(a, b)) TWO(__hlt2_mask(a, b))
TWO(__lowhigh2highlow(a)) TWO(__hneg2(a)) TWO(__shfl_xor_sync(~0u, a, 3))
H(__half2int_rn(a)) H(__half2uint_ru(a)) H(__half2short_rd(a)) H(__half2ll_rz(a)) H(__half2uchar_rz(a)) B(__bfloat162int_rz(a)) B(__bfloat162ull_rn(a))
F(__float2half(a)) F(__float2half_rz(a)) F(__float2half_ru(a)) F(__float2half_rd(a)) F(__floats2half2_rn(a, b))
F(__float2bfloat16(a)) F(__float2bfloat16_rz(a)) F(__float2bfloat16_ru(a)) F(__floats2bfloat162_rn(a, b))
ROW(DOUBLES, double, __double2half(a)) ROW(DOUBLES, double, __double2bfloat16(a))
ROW(INTEGERS, int, __int2half_rz(a)) ROW(INTEGERS, i64, __ll2half_ru(a)) ROW(INTEGERS, u64, __ull2bfloat16_rn(a))
