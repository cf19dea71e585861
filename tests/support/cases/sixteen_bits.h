// What half and bfloat16 spell alike. The includer defines One, Two and FRACTION.
__device__ u64 canonical(One v) { return __hisnan(v) ? 1 : as<unsigned short>(v); }
__device__ u64 canonical(Two v) { return canonical(as<One>(v)) << 16 | canonical(as<One>(as<u32>(v) >> 16)); }
__device__ u32 pair(u64 seed) { return edgy<unsigned short>(seed, FRACTION) | (u32)edgy<unsigned short>(~seed, FRACTION) << 16; }
__device__ void arithmetic(Probe &probe, Two P, Two Q, Two R, int id, int lane) {
    One p = as<One>(P), q = as<One>(Q), s = as<One>(R);
    T(__hadd(p, q)) T(__hadd2(P, Q)) T(__hadd_rn(p, q)) T(__hadd2_rn(P, Q)) T(__hadd_sat(p, q)) T(__hadd2_sat(P, Q))
    T(__hsub(p, q)) T(__hsub2(P, Q)) T(__hsub_rn(p, q)) T(__hsub2_rn(P, Q)) T(__hsub_sat(p, q)) T(__hsub2_sat(P, Q))
    T(__hmul(p, q)) T(__hmul2(P, Q)) T(__hmul_rn(p, q)) T(__hmul2_rn(P, Q)) T(__hmul_sat(p, q)) T(__hmul2_sat(P, Q))
    T(__hmax(p, q)) T(__hmax2(P, Q)) T(__hmax_nan(p, q)) T(__hmax2_nan(P, Q))
    T(__hmin(p, q)) T(__hmin2(P, Q)) T(__hmin_nan(p, q)) T(__hmin2_nan(P, Q))
    T(__hfma_sat(p, q, s)) T(__hfma2_sat(P, Q, R))
    T(__hfma_relu(p, q, s)) T(__hfma2_relu(P, Q, R))
    T(__hcmadd(P, Q, R))
    T(__heq(p, q)) T(__heq2(P, Q)) T(__heq2_mask(P, Q)) T(__hbeq2(P, Q))
    T(__hequ(p, q)) T(__hequ2(P, Q)) T(__hequ2_mask(P, Q)) T(__hbequ2(P, Q))
    T(__hne(p, q)) T(__hne2(P, Q)) T(__hne2_mask(P, Q)) T(__hbne2(P, Q))
    T(__hneu(p, q)) T(__hneu2(P, Q)) T(__hneu2_mask(P, Q)) T(__hbneu2(P, Q))
    T(__hlt(p, q)) T(__hlt2(P, Q)) T(__hlt2_mask(P, Q)) T(__hblt2(P, Q))
    T(__hltu(p, q)) T(__hltu2(P, Q)) T(__hltu2_mask(P, Q)) T(__hbltu2(P, Q))
    T(__hle(p, q)) T(__hle2(P, Q)) T(__hle2_mask(P, Q)) T(__hble2(P, Q))
    T(__hleu(p, q)) T(__hleu2(P, Q)) T(__hleu2_mask(P, Q)) T(__hbleu2(P, Q))
    T(__hgt(p, q)) T(__hgt2(P, Q)) T(__hgt2_mask(P, Q)) T(__hbgt2(P, Q))
    T(__hgtu(p, q)) T(__hgtu2(P, Q)) T(__hgtu2_mask(P, Q)) T(__hbgtu2(P, Q))
    T(__hge(p, q)) T(__hge2(P, Q)) T(__hge2_mask(P, Q)) T(__hbge2(P, Q))
    T(__hgeu(p, q)) T(__hgeu2(P, Q)) T(__hgeu2_mask(P, Q)) T(__hbgeu2(P, Q))
    T(fabsf((float)htanh(p) - tanhf(p)) > 0.01f) T(__shfl_xor_sync(~0u, P, 5)) T(__shfl_down_sync(~0u, p, 3))
    Two *own = (Two *)(probe.values + (SLOTS - 1) * THREADS + id);
    *own = P; T(atomicAdd(own, Q)) T(atomicAdd((One *)own + lane % 2, s)) T(*own)
}
