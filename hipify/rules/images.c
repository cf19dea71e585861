// Textures and surfaces: what a program needs of them, and CUDA 11's references.
#include "hipify/core/unit.h"
#include "hipify/core/values.h"
#include "hipify/rules/rules.h"

#define FILTERS "cudaFilterModeLinear CU_TR_FILTER_MODE_LINEAR"
#define SURFACES "cudaCreateSurfaceObject cuSurfObjectCreate cudaBindSurfaceToArray"

// A launch takes the settings that the references have then.
static void port_launches(hw_source *source) {
    HW_EACH_OF (token, source, "<< cudaLaunchKernel") {
        hw_range parts[4] = {hw_argument_at(token, 1)};
        if (hw_is(token, "<<") &&
            !(hw_opens_launch(token) && hw_launch_configuration(token, parts)))
            continue;
        if (parts[0].first && !(token->flags & (HW_NATIVE | HW_OWN))) {
            hw_wrap(source, parts[0], "hw_with_references(", ")");
            hw_need_support(source, token, HW_SUPPORT_REFERENCES);
        }
    }
}

void hw_port_images(hw_source *source) {
    HW_EACH_OF (token, source, FILTERS " " SURFACES)
        if (!(token->flags & (HW_OWN | HW_NATIVE)))
            hw_need_support(source, token,
                            hw_is_one_of(token, FILTERS) ? HW_SUPPORT_FILTERS
                                                         : HW_SUPPORT_HAS_SURFACES);
    if (!(source->unit_libraries & HW_LIBRARY_DEVICE))
        return;
    HW_EACH_OF (token, source, "surface")
        if (hw_is(token + 1, "<") && hw_is(token + 2, "void") && !hw_qualifier(token) &&
            !(token->flags & HW_NATIVE)) {
            hw_replace(source, token, "hw_surface");
            hw_need_support(source, token, HW_SUPPORT_REFERENCES);
        }
    if (source->unit_libraries & HW_LIBRARY_TEXTURE_REFERENCES)
        port_launches(source);
}
