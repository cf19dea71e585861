// Puts a port together: the includes that it needs first, then the edited text.
#ifndef HW_HIPIFY_CORE_OUTPUT_H
#define HW_HIPIFY_CORE_OUTPUT_H

#include "hipify/core/source.h"

#define HW_RUNTIME_HEADER "hip/hip_runtime.h"

// The folder of the support headers, at the top of an output.
#define HW_SUPPORT_FOLDER "hipwright_support"

// The given support headers with all that they include.
hw_bits hw_support_closure(hw_bits support);

// Sets the source's port, and puts its findings in order.
void hw_write_port(hw_source *source);
// The same, where the caller says whether the includes come first.
void hw_write_edited(hw_source *source, bool has_prologue);

#endif
