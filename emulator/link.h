// The last step of a build.
#ifndef HW_EMULATOR_LINK_H
#define HW_EMULATOR_LINK_H

#include "emulator/emulator.h"

// Links `objects`, which are entries of the cache, and the program's link inputs. A function of
// the vendors' libraries that nothing defines becomes one that ends the program with its name.
char *hw_link(const hw_program *program, const GPtrArray *objects, GError **error);

// An archive that, with the runtime library, stands for all the vendor's libraries in a link that
// another driver runs. Those of `functions`, which may hold NULLs, that the emulator lacks end the
// program with their name. Returns its path in the cache, or NULL with `error` set.
char *hw_link_archive(hw_device device, bool is_compared, const GPtrArray *functions,
                      GError **error);

#endif
