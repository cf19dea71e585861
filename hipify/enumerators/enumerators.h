// Enumerators that are made from numbers, or used as numbers.
#ifndef HW_HIPIFY_ENUMERATORS_ENUMERATORS_H
#define HW_HIPIFY_ENUMERATORS_ENUMERATORS_H

#include "hipify/core/source.h"

void hw_port_enumerations(hw_source *source);

#endif
