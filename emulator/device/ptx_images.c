// Textures and surfaces. `operands` holds the object, the layer if there is one, the coordinates,
// and then what else the instruction takes. A list of three is filled up to four.
#include "emulator/device/ptx.h"

HW_INLINE u32 filled(u32 count) {
    return count == 3 ? 4 : count;
}

// Returns the operands after the coordinates.
HW_INLINE const u64 *read_point(u64 how, const u64 *operands, u32 *layer, u32 *coordinates) {
    u32 layers = !!(how & HW_FETCH_LAYERED);
    *layer = layers ? operands[1] : 0;
    for (u32 i = 0; i < (how & 3); i++)
        coordinates[i] = operands[1 + layers + i];
    return operands + 1 + filled(layers + (how & 3));
}

void hw_ptx_tex(u64 how, const u64 *operands, u64 *results) {
    u32 layer, numbers[9] = {0}, texel[4];
    const u64 *rest = read_point(how, operands, &layer, numbers);
    if (how & HW_FETCH_LEVEL)
        numbers[3] = rest[0];
    for (u32 i = 0; how & HW_FETCH_GRADIENTS && i < (how & 3); i++) {
        numbers[3 + i] = rest[i];
        numbers[6 + i] = rest[filled(how & 3) + i];
    }
    hw_emu_texture_fetch(&hw_here, operands[0], how, layer, numbers, texel);
    for (u32 i = 0; i < 4; i++)
        results[i] = texel[i];
}

void hw_ptx_suld(u64 how, u64 bytes, u64 count, const u64 *operands, u64 *results) {
    u32 layer, at[3] = {0};
    read_point(how, operands, &layer, at);
    const char *from = hw_emu_surface_place(&hw_here, operands[0], how, layer, at, bytes * count);
    for (u32 i = 0; i < count; i++)
        results[i] = !from        ? 0
                     : bytes == 1 ? ((const u8 *)from)[i]
                     : bytes == 2 ? ((const u16 *)from)[i]
                     : bytes == 4 ? ((const u32 *)from)[i]
                                  : ((const u64 *)from)[i];
}

void hw_ptx_sust(u64 how, u64 bytes, u64 count, const u64 *operands, u64 *results) {
    (void)results;
    u32 layer, at[3] = {0};
    const u64 *values = read_point(how, operands, &layer, at);
    char *to = hw_emu_surface_place(&hw_here, operands[0], how, layer, at, bytes * count);
    for (u32 i = 0; to && i < count; i++)
        if (bytes == 1)
            ((u8 *)to)[i] = values[i];
        else if (bytes == 2)
            ((u16 *)to)[i] = values[i];
        else if (bytes == 4)
            ((u32 *)to)[i] = values[i];
        else
            ((u64 *)to)[i] = values[i];
}
