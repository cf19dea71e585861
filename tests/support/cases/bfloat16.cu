#include <cuda_bf16.h>
#include "probe.h"
typedef __nv_bfloat16 One;
typedef __nv_bfloat162 Two;
constexpr int FRACTION = 7;
#include "sixteen_bits.h"
__global__ void run(Probe probe) {
    INPUTS;
    T(pair(id)) T(pair(id + 10000)) T(pair(id + 20000))
    __nv_bfloat162 P = as<Two>(pair(id)), Q = as<Two>(pair(id + 10000)), R = as<Two>(pair(id + 20000));
    One p = as<One>(P), q = as<One>(Q);
    T(__float2bfloat16_rn(x)) T(__float2bfloat16_rz(x)) T(__float2bfloat16_ru(x)) T(__float2bfloat16_rd(x))
    T(__bfloat162short_rn(p)) T(__bfloat162short_rz(p)) T(__bfloat162short_ru(p)) T(__bfloat162short_rd(p))
    T(__bfloat162ushort_rn(p)) T(__bfloat162ushort_rz(p)) T(__bfloat162ushort_ru(p)) T(__bfloat162ushort_rd(p))
    T(__bfloat162int_rn(p)) T(__bfloat162int_rz(p)) T(__bfloat162int_ru(p)) T(__bfloat162int_rd(p))
    T(__bfloat162uint_rn(p)) T(__bfloat162uint_rz(p)) T(__bfloat162uint_ru(p)) T(__bfloat162uint_rd(p))
    T(__bfloat162ll_rn(p)) T(__bfloat162ll_rz(p)) T(__bfloat162ll_ru(p)) T(__bfloat162ll_rd(p))
    T(__bfloat162ull_rn(p)) T(__bfloat162ull_rz(p)) T(__bfloat162ull_ru(p)) T(__bfloat162ull_rd(p))
    T(__short2bfloat16_rn(r)) T(__short2bfloat16_rz(r)) T(__short2bfloat16_ru(r)) T(__short2bfloat16_rd(r))
    T(__ushort2bfloat16_rn(r)) T(__ushort2bfloat16_rz(r)) T(__ushort2bfloat16_ru(r)) T(__ushort2bfloat16_rd(r))
    T(__int2bfloat16_rn(r >> lane)) T(__int2bfloat16_rz(r >> lane)) T(__int2bfloat16_ru(r >> lane)) T(__int2bfloat16_rd(r >> lane))
    T(__uint2bfloat16_rn(r >> lane)) T(__uint2bfloat16_rz(r >> lane)) T(__uint2bfloat16_ru(r >> lane)) T(__uint2bfloat16_rd(r >> lane))
    T(__ll2bfloat16_rn(mix(r) >> lane)) T(__ll2bfloat16_rz(mix(r) >> lane)) T(__ll2bfloat16_ru(mix(r) >> lane)) T(__ll2bfloat16_rd(mix(r) >> lane))
    T(__ull2bfloat16_rn(mix(r) >> 2 * lane)) T(__ull2bfloat16_rz(mix(r) >> 2 * lane)) T(__ull2bfloat16_ru(mix(r) >> 2 * lane)) T(__ull2bfloat16_rd(mix(r) >> 2 * lane))
    T(__bfloat162char_rz(p)) T(__bfloat162uchar_rz(p)) T(__double2bfloat16(X)) T(__double2bfloat16(x * (1 + 0x1p-40))) T((float)P.y)
    arithmetic(probe, P, Q, R, id, lane);
    T(__floats2bfloat162_rn(x, y)) T(__float2bfloat162_rn(z)) T(make_bfloat162(p, q)) T(__float2bfloat16(x))
    T(__bfloat16_as_short(p)) T(__bfloat16_as_ushort(p)) T(__short_as_bfloat16(r)) T(__ushort_as_bfloat16(r))
}
