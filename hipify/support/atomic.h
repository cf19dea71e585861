// libcu++'s atomics. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ATOMIC_H
#define HW_SUPPORT_ATOMIC_H
#include "base.h"
#ifdef __cplusplus
#include <atomic>
#include <cstdint>
#include <type_traits>

// A host compiler sees the same types, since structures with atomics in them cross over.
#ifdef __HIP__
#define HW_METHOD HW_ANYWHERE
#define HW_SCOPED(hip, host, ...) hip(__VA_ARGS__, clang_scope)
#else
#define HW_METHOD inline
#define HW_SCOPED(hip, host, ...) host(__VA_ARGS__)
#endif

namespace hw_cuda {

enum thread_scope {
    thread_scope_system = 0,
    thread_scope_device = 1,
    thread_scope_block = 2,
    thread_scope_thread = 10,
};

namespace detail {
template <size_t Size> struct word_of;
template <> struct word_of<1> : std::integral_constant<uint8_t, 0> {};
template <> struct word_of<2> : std::integral_constant<uint16_t, 0> {};
template <> struct word_of<4> : std::integral_constant<uint32_t, 0> {};
template <> struct word_of<8> : std::integral_constant<uint64_t, 0> {};

// The operations of atomic and atomic_ref. `Store` has address(), the place of the value.
template <class Value, thread_scope Scope, class Store> class operations : protected Store {
    typedef typename word_of<sizeof(Value)>::value_type word __attribute__((may_alias));
    typedef typename std::conditional<std::is_pointer<Value>::value, ptrdiff_t, Value>::type step;
    typedef std::memory_order order;
    static constexpr order strict = std::memory_order_seq_cst;
#ifdef __HIP__
    enum {
        clang_scope = Scope == thread_scope_system   ? __HIP_MEMORY_SCOPE_SYSTEM
                      : Scope == thread_scope_device ? __HIP_MEMORY_SCOPE_AGENT
                                                     : __HIP_MEMORY_SCOPE_WORKGROUP
    };
#endif

    template <class To, class From> static HW_METHOD To as(const From &from) {
        typename std::remove_cv<To>::type to = {};
        __builtin_memcpy((void *)&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
        return to;
    }
    HW_METHOD word *place() const volatile { return (word *)this->address(); }

    template <class Change> HW_METHOD Value update(Change change, order how) const volatile {
        Value seen = load(std::memory_order_relaxed);
        while (!compare_exchange_strong(seen, change(seen), how, std::memory_order_relaxed)) {
        }
        return seen;
    }

  public:
    typedef Value value_type;
    using Store::Store;
    static constexpr bool is_always_lock_free = true;
    HW_METHOD bool is_lock_free() const volatile { return true; }

    HW_METHOD Value load(order how = strict) const volatile {
        return as<Value>(HW_SCOPED(__hip_atomic_load, __atomic_load_n, place(), (int)how));
    }
    HW_METHOD void store(Value value, order how = strict) const volatile {
        HW_SCOPED(__hip_atomic_store, __atomic_store_n, place(), as<word>(value), (int)how);
    }
    HW_METHOD Value exchange(Value value, order how = strict) const volatile {
        return as<Value>(HW_SCOPED(__hip_atomic_exchange, __atomic_exchange_n, place(),
                                   as<word>(value), (int)how));
    }
    HW_METHOD operator Value() const volatile { return load(); }

    HW_METHOD bool compare_exchange_strong(Value &expected, Value value, order success,
                                           order failure) const volatile {
        word seen = as<word>(expected);
#ifdef __HIP__
        bool done = __hip_atomic_compare_exchange_strong(place(), &seen, as<word>(value),
                                                         (int)success, (int)failure, clang_scope);
#else
        bool done = __atomic_compare_exchange_n(place(), &seen, as<word>(value), false,
                                                (int)success, (int)failure);
#endif
        if (!done)
            expected = as<Value>(seen);
        return done;
    }
    HW_METHOD bool compare_exchange_strong(Value &expected, Value value, order how = strict) const
        volatile {
        return compare_exchange_strong(expected, value, how,
                                       how == std::memory_order_release ? std::memory_order_relaxed
                                       : how == std::memory_order_acq_rel
                                           ? std::memory_order_acquire
                                           : how);
    }
    template <class... Orders>
    HW_METHOD bool compare_exchange_weak(Value &expected, Value value, Orders... how) const
        volatile {
        return compare_exchange_strong(expected, value, how...);
    }

    // Integers have an instruction; floating point and pointers go through compare-and-swap.
#define HW_FETCH(name, op, builtin, operand)                                                       \
    HW_METHOD Value fetch_##name(step value, order how = strict) const volatile {                  \
        if (!std::is_integral<Value>::value)                                                       \
            return update([=](Value old) -> Value { return old op value; }, how);                  \
        return as<Value>(HW_SCOPED(__hip_atomic_fetch_##builtin, __atomic_fetch_##builtin,         \
                                   place(), (word)operand as<word>(value), (int)how));             \
    }                                                                                              \
    HW_METHOD Value operator op## = (step value) const volatile {                                  \
        return fetch_##name(value) op value;                                                       \
    }
    HW_FETCH(add, +, add, +)
    HW_FETCH(sub, -, add, -)
    HW_FETCH(and, &, and, +)
    HW_FETCH(or, |, or, +)
    HW_FETCH(xor, ^, xor, +)
#undef HW_FETCH
    HW_METHOD Value fetch_min(Value value, order how = strict) const volatile {
        return update([=](Value old) { return value < old ? value : old; }, how);
    }
    HW_METHOD Value fetch_max(Value value, order how = strict) const volatile {
        return update([=](Value old) { return old < value ? value : old; }, how);
    }
    HW_METHOD Value operator++() const volatile { return fetch_add(1) + 1; }
    HW_METHOD Value operator--() const volatile { return fetch_sub(1) - 1; }
    HW_METHOD Value operator++(int) const volatile { return fetch_add(1); }
    HW_METHOD Value operator--(int) const volatile { return fetch_sub(1); }

    HW_METHOD void wait(Value old, order how = strict) const volatile {
        while (as<word>(load(how)) == as<word>(old)) {
        }
    }
    HW_METHOD void notify_one() const volatile {}
    HW_METHOD void notify_all() const volatile {}
};

template <class Value> struct owned {
    alignas(sizeof(Value)) Value held;
    owned() = default;
    constexpr HW_METHOD owned(Value value) : held(value) {}
    HW_METHOD const volatile Value *address() const volatile { return &held; }
};

template <class Value> struct borrowed {
    Value *held;
    explicit HW_METHOD borrowed(Value &value) : held(&value) {}
    HW_METHOD Value *address() const volatile { return held; }
};
} // namespace detail

template <class Value, thread_scope Scope = thread_scope_system>
struct atomic : detail::operations<Value, Scope, detail::owned<Value>> {
    atomic() = default;
    atomic(const atomic &) = delete;
    constexpr HW_METHOD atomic(Value value)
        : detail::operations<Value, Scope, detail::owned<Value>>(value) {}
    HW_METHOD Value operator=(Value value) { return this->store(value), value; }
    HW_METHOD Value operator=(Value value) volatile { return this->store(value), value; }
};

template <class Value, thread_scope Scope = thread_scope_system>
struct atomic_ref
    : detail::operations<typename std::remove_cv<Value>::type, Scope, detail::borrowed<Value>> {
    static constexpr size_t required_alignment = sizeof(Value);
    explicit HW_METHOD atomic_ref(Value &value) : atomic_ref::operations(value) {}
    atomic_ref(const atomic_ref &) = default;
    atomic_ref &operator=(const atomic_ref &) = delete;
    HW_METHOD Value operator=(Value value) const { return this->store(value), value; }
};

HW_METHOD void atomic_thread_fence(std::memory_order how,
                                   thread_scope scope = thread_scope_system) {
#ifdef __HIP_DEVICE_COMPILE__
    if (how != std::memory_order_relaxed)
        scope == thread_scope_system   ? __threadfence_system()
        : scope == thread_scope_device ? __threadfence()
                                       : __threadfence_block();
#else
    (void)scope;
    __atomic_thread_fence((int)how);
#endif
}

typedef atomic<bool> atomic_bool;
typedef atomic<int> atomic_int;
typedef atomic<unsigned> atomic_uint;

} // namespace hw_cuda
#undef HW_METHOD
#undef HW_SCOPED
#endif
#endif
