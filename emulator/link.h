// The last step of a build.
#ifndef HW_EMULATOR_LINK_H
#define HW_EMULATOR_LINK_H

#include "emulator/emulator.h"

// Links `objects`, which are entries of the cache, and the program's link inputs. A function of
// the vendors' libraries that nothing defines becomes one that ends the program with its name.
char *hw_link(const hw_program *program, const GPtrArray *objects, GError **error);

#endif
