// Textures and surfaces: what a program needs of them, and CUDA 11's references.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

#define FILTERS "cudaFilterModeLinear CU_TR_FILTER_MODE_LINEAR"
#define SURFACES "cudaCreateSurfaceObject cuSurfObjectCreate cudaBindSurfaceToArray"
#define SETTINGS                                                                                   \
    "normalized filterMode addressMode sRGB maxAnisotropy mipmapFilterMode mipmapLevelBias "       \
    "minMipmapLevelClamp maxMipmapLevelClamp"

static bool is_reference(hw_unit *unit, const hw_token *name) {
    const hw_token *declared = name->kind == HW_IDENTIFIER ? hw_declaration_of(unit, name) : NULL;
    for (const hw_token *t = declared ? hw_statement_start(declared) : NULL; t < declared; t++) {
        const hw_token *alias = t->kind == HW_IDENTIFIER ? hw_declaration_of(unit, t) : NULL;
        if (hw_is(t, "textureReference") || (hw_is(t, "texture") && hw_is(t + 1, "<")) ||
            (alias && hw_is(hw_statement_start(alias), "typedef") &&
             hw_is(hw_statement_start(alias) + 1, "texture")))
            return true;
    }
    return false;
}

// `image.filterMode = mode;`
static void port_setting(hw_source *source, hw_unit *unit, const hw_token *member) {
    const hw_token *name = member - 2, *end = hw_after_subscripts(member);
    if (!hw_is_member_access(member) || hw_is_member_access(name) || hw_qualifier(name) ||
        !hw_is(end, "=") || hw_is(name - 1, "=") || !is_reference(unit, name))
        return;
    while (end->kind != HW_END && !hw_is_char(end, ",;)}"))
        end = hw_next(end);
    g_autofree char *call = g_strdup_printf(
        ", hw_bind_again(%s%.*s))", hw_is(name + 1, ".") ? "&" : "", (int)name->length, name->text);
    hw_wrap(source, (hw_range){name, end - 1}, "(", call);
    hw_need_support(source, member, HW_SUPPORT_REFERENCES);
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
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_OF (member, source, SETTINGS)
        if (!(member->flags & HW_NATIVE))
            port_setting(source, &unit, member);
}
