// libcu++'s barriers, pipelines and asynchronous copies. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_BARRIER_H
#define HW_SUPPORT_BARRIER_H
#include "atomic.h"
#include "groups.h"
#ifdef __HIP__
#include <new>

namespace hw_cuda {

struct no_completion {
    HW_ANYWHERE void operator()() const {}
};

template <thread_scope Scope, class Completion = no_completion> class barrier : Completion {
    // From the top: the phase in one bit, then the arrivals that a phase needs, then those missing.
    enum { count_bits = 31 };
    typedef unsigned long long state;
    atomic<state, Scope> state_;

  public:
    typedef state arrival_token;
    barrier() = default;
    HW_ANYWHERE barrier(ptrdiff_t expected, Completion completion = Completion())
        : Completion(completion), state_((state)expected << count_bits | expected) {}
    friend HW_ANYWHERE void init(barrier *target, ptrdiff_t expected,
                                 Completion completion = Completion()) {
        new (target) barrier(expected, completion);
    }
    static constexpr HW_ANYWHERE ptrdiff_t max() { return (1 << 20) - 1; }

    HW_ANYWHERE arrival_token arrive(ptrdiff_t count = 1) {
        state now = state_.fetch_sub(count, std::memory_order_acq_rel) - count;
        if (!(now & max())) {
            Completion::operator()();
            state_.store((now ^ 1ull << 63) | (now >> count_bits & max()),
                         std::memory_order_release);
        }
#ifdef __HIP_DEVICE_COMPILE__
        hw_syncwarp(); // the last to arrive opens the barrier before its wavefront starts to wait
#endif
        return now >> 63;
    }
    HW_ANYWHERE bool test_parity(bool parity) const {
        return state_.load(std::memory_order_acquire) >> 63 != parity;
    }
    HW_ANYWHERE void wait_parity(bool parity) const {
#ifdef __HIP_DEVICE_COMPILE__
        // Lanes that wait by themselves hold up the rest of their wavefront, perhaps for ever.
        enum { most_tries = 1 << 24 };
        if (Scope >= thread_scope_block && hw_port::holds_up_lanes())
            for (unsigned tries = 0; !test_parity(parity); __builtin_amdgcn_s_sleep(1))
                if (++tries == most_tries) {
                    if (hw_lane_id() == (unsigned)__builtin_ctz(hw_activemask()))
                        printf("threads wait at a cuda::barrier for others of their wavefront, "
                               "which cannot go on before them [HW1011]\n");
                    __builtin_trap();
                }
#endif
        while (!test_parity(parity)) {
        }
    }
    HW_ANYWHERE void wait(arrival_token &&token) const { wait_parity(token); }
    HW_ANYWHERE void arrive_and_wait() { wait(arrive()); }
    HW_ANYWHERE void arrive_and_drop() {
        state_.fetch_sub((state)1 << count_bits, std::memory_order_relaxed);
        arrive();
    }
};

template <class Completion = no_completion>
using system_barrier = barrier<thread_scope_system, Completion>;

template <size_t Alignment> struct aligned_size_t {
    static constexpr size_t align = Alignment;
    size_t value;
    explicit constexpr HW_ANYWHERE aligned_size_t(size_t size) : value(size) {}
    constexpr HW_ANYWHERE operator size_t() const { return value; }
};

// A copy is done when it returns, so the barrier or pipeline has nothing more to wait for.
template <class Group, class To, class From, class Size, class Waiter>
HW_DEVICE void memcpy_async(const Group &group, To *to, const From *from, Size size, Waiter &) {
    typedef typename std::conditional<std::is_same<To, From>::value, To, char>::type Unit;
    hw_cooperative_groups::memcpy_async(group, (Unit *)to, (const Unit *)from, size);
}
template <class To, class From, class Size, class Waiter>
HW_ANYWHERE void memcpy_async(To *to, const From *from, Size size, Waiter &) {
    __builtin_memcpy(to, from, size);
}

enum class pipeline_role { producer, consumer };

template <thread_scope Scope> struct pipeline_stage {
    barrier<Scope> produced, consumed;
};

template <thread_scope Scope, uint8_t Stages> struct pipeline_shared_state {
    pipeline_stage<Scope> stages[Stages];
    atomic<unsigned, Scope> members;
};

template <thread_scope Scope> class pipeline {
    // A side's place in the ring of stages, and whether it has gone around an odd number of times.
    struct position {
        unsigned stage;
        bool lap;
        HW_DEVICE void advance(unsigned stages) {
            stage = stage + 1 == stages ? 0 : stage + 1;
            lap ^= !stage;
        }
    } head_ = {}, tail_ = {};
    pipeline_stage<Scope> *stages_;
    atomic<unsigned, Scope> *members_;
    unsigned count_;

  public:
    template <class Group, uint8_t Stages>
    HW_DEVICE pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state,
                       unsigned producers, unsigned consumers)
        : stages_(state->stages), members_(&state->members), count_(Stages) {
        if (group.thread_rank() == 0) {
            for (pipeline_stage<Scope> &stage : state->stages) {
                init(&stage.produced, producers);
                init(&stage.consumed, consumers);
            }
            members_->store(group.size());
        }
        group.sync();
    }
    HW_DEVICE void producer_acquire() { stages_[head_.stage].consumed.wait_parity(!head_.lap); }
    HW_DEVICE void producer_commit() {
        stages_[head_.stage].produced.arrive();
        head_.advance(count_);
    }
    HW_DEVICE void consumer_wait() { stages_[tail_.stage].produced.wait_parity(tail_.lap); }
    HW_DEVICE void consumer_release() {
        stages_[tail_.stage].consumed.arrive();
        tail_.advance(count_);
    }
    HW_DEVICE bool quit() { return members_->fetch_sub(1) == 1; }
};

template <> class pipeline<thread_scope_thread> {
  public:
    HW_ANYWHERE void producer_acquire() {}
    HW_ANYWHERE void producer_commit() {}
    HW_ANYWHERE void consumer_wait() {}
    HW_ANYWHERE void consumer_release() {}
    HW_ANYWHERE bool quit() { return true; }
};

HW_ANYWHERE pipeline<thread_scope_thread> make_pipeline() {
    return {};
}
template <class Group, thread_scope Scope, uint8_t Stages>
HW_DEVICE pipeline<Scope> make_pipeline(const Group &group,
                                        pipeline_shared_state<Scope, Stages> *state) {
    return pipeline<Scope>(group, state, group.size(), group.size());
}
template <class Group, thread_scope Scope, uint8_t Stages>
HW_DEVICE pipeline<Scope>
make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state, size_t producers) {
    return pipeline<Scope>(group, state, producers, group.size() - producers);
}
template <class Group, thread_scope Scope, uint8_t Stages>
HW_DEVICE pipeline<Scope>
make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state, pipeline_role role) {
    if (group.thread_rank() == 0)
        state->members = 0;
    group.sync();
    state->members += role == pipeline_role::producer;
    group.sync();
    size_t producers = state->members;
    group.sync();
    return make_pipeline(group, state, producers);
}

template <uint8_t Prior>
HW_ANYWHERE void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &) {}
template <class Barrier>
HW_ANYWHERE void pipeline_producer_commit(pipeline<thread_scope_thread> &, Barrier &) {}

} // namespace hw_cuda
#endif
#endif
