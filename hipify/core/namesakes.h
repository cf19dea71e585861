// Names that HIP's runtime header takes and CUDA's leaves to the program. Where the program has
// one, the port reads that header with the name out of the way, and the program's text stays as it
// is.
#ifndef HW_HIPIFY_CORE_NAMESAKES_H
#define HW_HIPIFY_CORE_NAMESAKES_H

#include "hipify/core/source.h"

// While scanning: sets the file's namesakes.
void hw_find_namesakes(hw_source *source);

// The lines that go before HIP's header, and those that go after it.
void hw_hide_namesakes(GString *out, uint64_t namesakes, const char *newline);
bool hw_has_namesake_of_random(uint64_t namesakes);
void hw_free_namesakes(GString *out, uint64_t namesakes, const char *newline);

#endif
