// PTX's video instructions, which work on parts of registers. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_VIDEO_H
#define HW_SUPPORT_VIDEO_H
#include "ptx.h"
#ifdef __HIP__

namespace hw_port {
namespace ptx {

// The `width` bits from `start` on, with the sign of Word if that has one.
template <class Word> HW_DEVICE s64 part(Word word, u32 width, u32 start) {
    return bfe(word, start, width);
}

// What is done with a result: whether it saturates, the second operation as '+', '<' or '>' or 0,
// and the part of the destination that takes it.
struct finish {
    bool saturates;
    char second;
    u32 width, start;
};

template <class Word> HW_DEVICE s64 clamped_to(s64 value, u32 width) {
    s64 most = (1ll << (width - std::is_signed<Word>::value)) - 1;
    return greater(lesser(value, most), std::is_signed<Word>::value ? ~most : 0);
}

template <class Word> HW_DEVICE u32 video(finish how, s64 result, Word c) {
    result = how.saturates ? clamped_to<Word>(result, how.width) : result;
    result = how.second == '+'   ? result + c
             : how.second == '<' ? lesser<s64>(result, c)
             : how.second == '>' ? greater<s64>(result, c)
                                 : result;
    return bfi<u32>(result, c, how.start, how.width);
}

// vmad, which is signed if either factor is. `shift` is 0, 7 or 15.
template <class Left, class Right>
HW_DEVICE u32 video_product(finish how, s64 a, s64 b, u32 c, bool plus_one, u32 shift) {
    typedef typename std::conditional<std::is_signed<Left>::value, s32, Right>::type Word;
    __int128 sum = ((__int128)a * b + (Word)c + plus_one) >> shift;
    return how.saturates ? saturate<Word>(sum) : (Word)sum;
}

// The forms that end in 2 and 4, whose second operation adds all parts to c.
template <u32 Count, class Word, class Left, class Right, class Operation>
HW_DEVICE u32 each_part(finish how, Left a, Right b, u32 c, Operation operation) {
    constexpr u32 width = 32 / Count;
    for (u32 start = 0; start < 32; start += width) {
        s64 result = operation(part(a, width, start), part(b, width, start));
        result = how.saturates ? clamped_to<Word>(result, width) : result;
        c = how.second ? c + result : bfi<u32>(result, c, start, width);
    }
    return c;
}

} // namespace ptx
} // namespace hw_port
#endif
#endif
