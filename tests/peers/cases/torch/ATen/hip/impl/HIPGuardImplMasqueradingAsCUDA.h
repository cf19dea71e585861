#pragma once
#include <c10/macros/Macros.h>
namespace c10::hip {
struct HIPGuardMasqueradingAsCUDA {
    explicit HIPGuardMasqueradingAsCUDA(int) {}
};
}
