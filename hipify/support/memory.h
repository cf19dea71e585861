// Cache hints, address spaces, asynchronous copies and atomics. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_MEMORY_H
#define HW_SUPPORT_MEMORY_H
#include "base.h"
#ifdef __HIP__

namespace hw_port {

// A type that moves `Size` bytes in one access.
template <size_t Size> struct chunk {
    typedef unsigned type __attribute__((vector_size(Size), may_alias));
};
template <> struct chunk<1> {
    typedef unsigned char type;
};
template <> struct chunk<2> {
    typedef unsigned short type __attribute__((may_alias));
};
template <> struct chunk<4> {
    typedef unsigned type __attribute__((may_alias));
};

typedef __attribute__((address_space(3))) char shared_byte;

// Replaces the 16 bits at `address` by change(old), through the word around them. Returns the old.
template <class Change> HW_DEVICE unsigned short atomic_16(void *address, Change change) {
    unsigned *word = (unsigned *)((char *)address - ((size_t)address & 2));
    unsigned shift = ((size_t)address & 2) * 8;
    unsigned seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT), assumed;
    do {
        assumed = seen;
        unsigned changed = (unsigned short)change((unsigned short)(assumed >> shift));
        seen = atomicCAS(word, assumed, (assumed & ~(0xffffu << shift)) | changed << shift);
    } while (seen != assumed);
    return seen >> shift;
}

} // namespace hw_port

// Loads and stores that other blocks must see pass the first-level cache, as volatile ones do.
#define HW_CHUNK typename hw_port::chunk<sizeof(Value)>::type
template <class Value> HW_DEVICE Value hw_ldca(const Value *from) {
    return *from;
}
template <class Value> HW_DEVICE Value hw_ldcg(const Value *from) {
    HW_CHUNK raw = *(const volatile HW_CHUNK *)from;
    return hw_port::bits<Value>(raw);
}
template <class Value> HW_DEVICE Value hw_ldcs(const Value *from) {
    return hw_port::bits<Value>(__builtin_nontemporal_load((const HW_CHUNK *)from));
}
template <class Value>
HW_DEVICE void hw_stwb(Value *to, typename hw_port::identity<Value>::type value) {
    *to = value;
}
template <class Value>
HW_DEVICE void hw_stcg(Value *to, typename hw_port::identity<Value>::type value) {
    *(volatile HW_CHUNK *)to = hw_port::bits<HW_CHUNK>(value);
}
template <class Value>
HW_DEVICE void hw_stcs(Value *to, typename hw_port::identity<Value>::type value) {
    __builtin_nontemporal_store(hw_port::bits<HW_CHUNK>(value), (HW_CHUNK *)to);
}
#undef HW_CHUNK

HW_FALLBACK HW_DEVICE ushort4 __ldg(const ushort4 *from) {
    return *from;
}

HW_DEVICE unsigned hw_isShared(const void *p) {
#ifdef HW_SUPPORT_SPILLED_ADDRESSES_H
    if (hw_port::is_spilled(p))
        return true;
#endif
    return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void *)p);
}
HW_DEVICE unsigned hw_isLocal(const void *p) {
    return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void *)p);
}
HW_DEVICE unsigned hw_isGlobal(const void *p) {
    return !hw_isShared(p) && !hw_isLocal(p);
}
HW_DEVICE size_t hw_cvta_generic_to_global(const void *p) {
    return (size_t)p;
}
HW_DEVICE void *hw_cvta_global_to_generic(size_t address) {
    return (void *)address;
}
HW_DEVICE size_t hw_cvta_generic_to_shared(const void *p) {
#ifdef HW_SUPPORT_SPILLED_ADDRESSES_H
    if (hw_port::is_spilled(p))
        return hw_port::first_spilled_address + ((const char *)p - hw_port::spill_of_block());
#endif
    return (unsigned)(size_t)(const hw_port::shared_byte *)p;
}
HW_DEVICE void *hw_cvta_shared_to_generic(size_t offset) {
#ifdef HW_SUPPORT_SPILLED_ADDRESSES_H
    if ((unsigned)offset - hw_port::first_spilled_address < hw_port::device_spill.stride)
        return hw_port::spill_of_block() + ((unsigned)offset - hw_port::first_spilled_address);
#endif
    return (char *)(hw_port::shared_byte *)(size_t)(unsigned)offset;
}

namespace hw_port {
// A copy of nothing reads zeros, so that it needs no branch.
template <size_t Size> HW_DEVICE void copy_or_clear(void *to, const void *from, bool clears) {
    typedef typename chunk<Size>::type Chunk;
    static __device__ Chunk zeros;
    *(Chunk *)to = *(clears ? &zeros : (const Chunk *)from);
}
} // namespace hw_port

// A copy is a load and a store. The compiler keeps the loads of neighbouring copies in flight
// together, and there is nothing to commit or to wait for.
HW_DEVICE void hw_pipeline_memcpy_async(void *to, const void *from, size_t size, size_t zeros = 0) {
    bool is_whole = !zeros || zeros == size;
    if (is_whole && size == 16)
        hw_port::copy_or_clear<16>(to, from, zeros);
    else if (is_whole && size == 8)
        hw_port::copy_or_clear<8>(to, from, zeros);
    else if (is_whole && size == 4)
        hw_port::copy_or_clear<4>(to, from, zeros);
    else
        for (size_t i = 0; i < size; i++)
            ((char *)to)[i] = i + zeros < size ? ((const char *)from)[i] : 0;
}
HW_DEVICE void hw_pipeline_commit() {}
HW_DEVICE void hw_pipeline_wait_prior(size_t) {}

HW_FALLBACK HW_DEVICE unsigned short atomicCAS(unsigned short *address, unsigned short expected,
                                               unsigned short value) {
    return hw_port::atomic_16(address,
                              [=](unsigned short old) { return old == expected ? value : old; });
}

#define HW_SIGNED(name, builtin)                                                                   \
    HW_FALLBACK HW_DEVICE long long name(long long *address, long long value) {                    \
        return builtin(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);                \
    }                                                                                              \
    HW_FALLBACK HW_DEVICE long long name##_system(long long *address, long long value) {           \
        return builtin(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);               \
    }
HW_SIGNED(atomicAnd, __hip_atomic_fetch_and)
HW_SIGNED(atomicOr, __hip_atomic_fetch_or)
HW_SIGNED(atomicXor, __hip_atomic_fetch_xor)
HW_SIGNED(atomicMin, __hip_atomic_fetch_min)
HW_SIGNED(atomicMax, __hip_atomic_fetch_max)
#undef HW_SIGNED

// As in CUDA, each component is atomic by itself.
#define HW_BY_COMPONENT(name)                                                                      \
    HW_FALLBACK HW_DEVICE float2 name(float2 *address, float2 value) {                             \
        return make_float2(name((float *)address, value.x), name((float *)address + 1, value.y));  \
    }                                                                                              \
    HW_FALLBACK HW_DEVICE float4 name(float4 *address, float4 value) {                             \
        float *to = (float *)address;                                                              \
        return make_float4(name(to, value.x), name(to + 1, value.y), name(to + 2, value.z),        \
                           name(to + 3, value.w));                                                 \
    }
HW_BY_COMPONENT(atomicAdd)
HW_BY_COMPONENT(atomicAdd_system)
#undef HW_BY_COMPONENT

template <class Change> HW_DEVICE unsigned hw_atomic_system(unsigned *address, Change change) {
    unsigned seen = __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
    while (!__hip_atomic_compare_exchange_strong(address, &seen, change(seen), __ATOMIC_RELAXED,
                                                 __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM)) {
    }
    return seen;
}
HW_DEVICE unsigned hw_atomic_inc_system(unsigned *address, unsigned limit) {
    return hw_atomic_system(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}
HW_DEVICE unsigned hw_atomic_dec_system(unsigned *address, unsigned limit) {
    return hw_atomic_system(
        address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

// nvcc's built-in atomics. The tables map their orders and scopes to clang's.
#define HW_ATOMIC(name, builtin)                                                                   \
    template <class Value>                                                                         \
    HW_DEVICE Value hw_atomic_fetch_##name(Value *address,                                         \
                                           typename hw_port::identity<Value>::type value,          \
                                           int order, int scope = __HIP_MEMORY_SCOPE_SYSTEM) {     \
        return builtin(address, value, order, scope);                                              \
    }
#define HW_SUBTRACT(address, value, ...) __hip_atomic_fetch_add(address, -value, __VA_ARGS__)
HW_ATOMIC(add, __hip_atomic_fetch_add)
HW_ATOMIC(sub, HW_SUBTRACT)
HW_ATOMIC(and, __hip_atomic_fetch_and)
HW_ATOMIC(or, __hip_atomic_fetch_or)
HW_ATOMIC(xor, __hip_atomic_fetch_xor)
HW_ATOMIC(min, __hip_atomic_fetch_min)
HW_ATOMIC(max, __hip_atomic_fetch_max)
HW_ATOMIC(exchange, __hip_atomic_exchange)
#undef HW_ATOMIC
#undef HW_SUBTRACT

template <class Value>
HW_DEVICE Value hw_atomic_load_n(Value *address, int order, int scope = __HIP_MEMORY_SCOPE_SYSTEM) {
    return __hip_atomic_load(address, order, scope);
}
template <class Value>
HW_DEVICE void hw_atomic_store_n(Value *address, typename hw_port::identity<Value>::type value,
                                 int order, int scope = __HIP_MEMORY_SCOPE_SYSTEM) {
    __hip_atomic_store(address, value, order, scope);
}
template <class Value>
HW_DEVICE void hw_atomic_load(Value *address, Value *value, int order,
                              int scope = __HIP_MEMORY_SCOPE_SYSTEM) {
    *value = hw_atomic_load_n(address, order, scope);
}
template <class Value>
HW_DEVICE void hw_atomic_store(Value *address, const Value *value, int order,
                               int scope = __HIP_MEMORY_SCOPE_SYSTEM) {
    hw_atomic_store_n(address, *value, order, scope);
}
template <class Value>
HW_DEVICE bool hw_atomic_compare_exchange_n(Value *address, Value *expected,
                                            typename hw_port::identity<Value>::type value, bool,
                                            int success, int failure,
                                            int scope = __HIP_MEMORY_SCOPE_SYSTEM) {
    return __hip_atomic_compare_exchange_strong(address, expected, value, success, failure, scope);
}
template <class Value>
HW_DEVICE bool hw_atomic_compare_exchange(Value *address, Value *expected, const Value *value,
                                          bool weak, int success, int failure,
                                          int scope = __HIP_MEMORY_SCOPE_SYSTEM) {
    return hw_atomic_compare_exchange_n(address, expected, *value, weak, success, failure, scope);
}
HW_DEVICE void hw_atomic_thread_fence(int, int scope = __HIP_MEMORY_SCOPE_SYSTEM) {
    if (scope == __HIP_MEMORY_SCOPE_SYSTEM)
        __threadfence_system();
    else
        __threadfence();
}

#endif
#endif
