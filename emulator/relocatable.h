// Device code that waits in its object, as bitcode, for a device link (-rdc). Each function returns
// an entry of the cache, or NULL with `error` set.
#ifndef HW_EMULATOR_RELOCATABLE_H
#define HW_EMULATOR_RELOCATABLE_H

#include "emulator/emulator.h"

// Assembly that carries `bitcode` for the object `host`, and does not link without a device link.
char *hw_carry_device_code(const char *bitcode, const char *host, GError **error);

// The bitcode of all `pieces` as one module.
char *hw_join_device_code(const GPtrArray *pieces, GError **error);

// Assembly that marks an object as the product of a device link.
char *hw_device_link_mark(GError **error);

#endif
