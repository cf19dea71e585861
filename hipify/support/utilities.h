// What libcu++ has before C++20 does, or on the device where the standard library has not. Written
// by hipwright; MIT licence.
#ifndef HW_SUPPORT_UTILITIES_H
#define HW_SUPPORT_UTILITIES_H
#include "sides.h"
#ifdef __cplusplus
#include <cstddef>
#include <type_traits>

namespace hw_cuda {

template <class Value> HW_ON_BOTH_SIDES inline void swap(Value &a, Value &b) {
    Value first = static_cast<Value &&>(a);
    a = static_cast<Value &&>(b);
    b = static_cast<Value &&>(first);
}
template <class Value, class Other = Value>
HW_ON_BOTH_SIDES inline Value exchange(Value &a, Other &&b) {
    Value old = static_cast<Value &&>(a);
    a = static_cast<Other &&>(b);
    return old;
}

// clang-format off
template <class To, class From> constexpr HW_ON_BOTH_SIDES To bit_cast(const From &from) { return __builtin_bit_cast(To, from); }
#define HW_OF_WORD(Result) template <class Word> constexpr HW_ON_BOTH_SIDES Result
HW_OF_WORD(int) popcount(Word a) { return __builtin_popcountll(a); }
HW_OF_WORD(int) bit_width(Word a) { return a ? 64 - __builtin_clzll(a) : 0; }
HW_OF_WORD(int) countl_zero(Word a) { return 8 * (int)sizeof a - bit_width(a); }
HW_OF_WORD(int) countr_zero(Word a) { return a ? __builtin_ctzll(a) : 8 * (int)sizeof a; }
HW_OF_WORD(int) countl_one(Word a) { return countl_zero((Word)~a); }
HW_OF_WORD(int) countr_one(Word a) { return countr_zero((Word)~a); }
HW_OF_WORD(bool) has_single_bit(Word a) { return popcount(a) == 1; }
HW_OF_WORD(Word) bit_floor(Word a) { return a ? (Word)1 << (bit_width(a) - 1) : 0; }
HW_OF_WORD(Word) bit_ceil(Word a) { return a > 1 ? (Word)1 << bit_width((Word)(a - 1)) : 1; }
HW_OF_WORD(Word) rotl(Word a, int by) { return a << (by & (8 * sizeof a - 1)) | a >> (-by & (8 * sizeof a - 1)); }
HW_OF_WORD(Word) rotr(Word a, int by) { return rotl(a, -by); }
#undef HW_OF_WORD

constexpr size_t dynamic_extent = ~(size_t)0;

template <class Element, size_t Extent = dynamic_extent> class span {
    Element *start_;
    size_t size_;
    template <class Pointer> using if_fits = typename std::enable_if<
        std::is_convertible<typename std::remove_pointer<Pointer>::type (*)[], Element (*)[]>::value>::type;

  public:
    typedef Element element_type, *pointer, *iterator, &reference;
    typedef typename std::remove_cv<Element>::type value_type;
    typedef size_t size_type;
    typedef ptrdiff_t difference_type;
    static constexpr size_t extent = Extent;

    constexpr HW_ON_BOTH_SIDES span() : start_(), size_() {}
    constexpr HW_ON_BOTH_SIDES span(Element *start, size_t size) : start_(start), size_(size) {}
    template <class End, class = if_fits<End *>>
    constexpr HW_ON_BOTH_SIDES span(Element *start, End *end) : start_(start), size_(end - start) {}
    template <size_t Count> constexpr HW_ON_BOTH_SIDES span(Element (&array)[Count]) : start_(array), size_(Count) {}
    template <class Range, class = if_fits<decltype(static_cast<typename std::remove_reference<Range>::type *>(nullptr)->data())>>
    constexpr HW_ON_BOTH_SIDES span(Range &&range) : start_(range.data()), size_(range.size()) {}

    constexpr HW_ON_BOTH_SIDES Element *data() const { return start_; }
    constexpr HW_ON_BOTH_SIDES size_t size() const { return Extent == dynamic_extent ? size_ : Extent; }
    constexpr HW_ON_BOTH_SIDES size_t size_bytes() const { return size() * sizeof(Element); }
    constexpr HW_ON_BOTH_SIDES bool empty() const { return !size(); }
    constexpr HW_ON_BOTH_SIDES Element *begin() const { return start_; }
    constexpr HW_ON_BOTH_SIDES Element *end() const { return start_ + size(); }
    constexpr HW_ON_BOTH_SIDES Element &operator[](size_t i) const { return start_[i]; }
    constexpr HW_ON_BOTH_SIDES Element &front() const { return *start_; }
    constexpr HW_ON_BOTH_SIDES Element &back() const { return end()[-1]; }
    constexpr HW_ON_BOTH_SIDES span<Element> first(size_t count) const { return {start_, count}; }
    constexpr HW_ON_BOTH_SIDES span<Element> last(size_t count) const { return {end() - count, count}; }
    constexpr HW_ON_BOTH_SIDES span<Element> subspan(size_t from, size_t count = dynamic_extent) const {
        return {start_ + from, count == dynamic_extent ? size() - from : count};
    }
    template <size_t Count> constexpr HW_ON_BOTH_SIDES span<Element, Count> first() const { return {start_, Count}; }
    template <size_t Count> constexpr HW_ON_BOTH_SIDES span<Element, Count> last() const { return {end() - Count, Count}; }
    template <size_t From, size_t Count = dynamic_extent>
    constexpr HW_ON_BOTH_SIDES span<Element, Count> subspan() const { return {start_ + From, subspan(From, Count).size()}; }
};
#if __cplusplus >= 201703L
template <class Element, size_t Count> span(Element (&)[Count]) -> span<Element, Count>;
template <class Range> span(Range &&range) -> span<typename std::remove_pointer<decltype(range.data())>::type>;
#endif
// clang-format on

template <class Function>
constexpr HW_ON_BOTH_SIDES Function proclaim_copyable_arguments(Function function) {
    return function;
}
template <class Left, class Right>
constexpr HW_ON_BOTH_SIDES typename std::common_type<Left, Right>::type round_up(Left a, Right b) {
    return (a / b + (a % b > 0)) * b;
}
template <class Left, class Right>
constexpr HW_ON_BOTH_SIDES typename std::common_type<Left, Right>::type round_down(Left a,
                                                                                   Right b) {
    return a / b * b;
}

} // namespace hw_cuda
#endif
#endif
