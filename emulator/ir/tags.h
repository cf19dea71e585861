// Works out what the bytes of a value hold. A float that travels as an integer is still a float,
// so integers are followed back through moves, packing and shuffles to where they were made or
// loaded; a load takes its tags from the memory that it reads.
#ifndef HW_EMULATOR_IR_TAGS_H
#define HW_EMULATOR_IR_TAGS_H

#include "emulator/ir/ir.h"

typedef struct {
    hw_ir *ir;
    GHashTable *known;
} hw_tagger;

hw_tagger hw_tagger_new(hw_ir *ir);
void hw_tagger_clear(hw_tagger *tagger);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_tagger, hw_tagger_clear)

// A 64-bit value with the tags of `size` (at most 8) bytes of `value`, from `offset` on. It is
// available wherever `value` is. Moves the builder. Computed integers are tagged as bytes.
LLVMValueRef hw_tags_of(hw_tagger *tagger, LLVMValueRef value, unsigned offset, unsigned size);

// The same for bytes of a `type`.
LLVMValueRef hw_tags_for(const hw_ir *ir, hw_type type, unsigned offset, unsigned size);

#endif
