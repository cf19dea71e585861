#include <cuda_fp16.h>
#include "probe.h"
typedef __half One;
typedef __half2 Two;
constexpr int FRACTION = 10;
#include "sixteen_bits.h"
__global__ void run(Probe probe) {
    INPUTS;
    T(pair(id)) T(pair(id + 10000)) T(pair(id + 20000))
    __half2 P = as<Two>(pair(id)), Q = as<Two>(pair(id + 10000)), R = as<Two>(pair(id + 20000));
    One p = as<One>(P), q = as<One>(Q);
    T(__float2half_rn(x)) T(__float2half_rz(x)) T(__float2half_ru(x)) T(__float2half_rd(x))
    T(__half2short_rn(p)) T(__half2short_rz(p)) T(__half2short_ru(p)) T(__half2short_rd(p))
    T(__half2ushort_rn(p)) T(__half2ushort_rz(p)) T(__half2ushort_ru(p)) T(__half2ushort_rd(p))
    T(__half2int_rn(p)) T(__half2int_rz(p)) T(__half2int_ru(p)) T(__half2int_rd(p))
    T(__half2uint_rn(p)) T(__half2uint_rz(p)) T(__half2uint_ru(p)) T(__half2uint_rd(p))
    T(__half2ll_rn(p)) T(__half2ll_rz(p)) T(__half2ll_ru(p)) T(__half2ll_rd(p))
    T(__half2ull_rn(p)) T(__half2ull_rz(p)) T(__half2ull_ru(p)) T(__half2ull_rd(p))
    T(__short2half_rn(r)) T(__short2half_rz(r)) T(__short2half_ru(r)) T(__short2half_rd(r))
    T(__ushort2half_rn(r)) T(__ushort2half_rz(r)) T(__ushort2half_ru(r)) T(__ushort2half_rd(r))
    T(__int2half_rn(r >> lane)) T(__int2half_rz(r >> lane)) T(__int2half_ru(r >> lane)) T(__int2half_rd(r >> lane))
    T(__uint2half_rn(r >> lane)) T(__uint2half_rz(r >> lane)) T(__uint2half_ru(r >> lane)) T(__uint2half_rd(r >> lane))
    T(__ll2half_rn(mix(r) >> lane)) T(__ll2half_rz(mix(r) >> lane)) T(__ll2half_ru(mix(r) >> lane)) T(__ll2half_rd(mix(r) >> lane))
    T(__ull2half_rn(mix(r) >> 2 * lane)) T(__ull2half_rz(mix(r) >> 2 * lane)) T(__ull2half_ru(mix(r) >> 2 * lane)) T(__ull2half_rd(mix(r) >> 2 * lane))
    T(__half2char_rz(p)) T(__half2uchar_rz(p)) T(__double2half(X)) T(__double2half(x * (1 + 0x1p-40))) T((float)P.y)
    arithmetic(probe, P, Q, R, id, lane);
}
