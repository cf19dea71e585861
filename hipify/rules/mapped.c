// What maps do to a file beyond changing stock rows: text, added names and added headers.
#include "hipify/core/overlay.h"
#include "hipify/rules/rules.h"

void hw_overlay_text(hw_source *source) {
    const hw_overlay *overlay = source->options->overlay;
    if (!overlay || !overlay->substitution || source->size > HW_MAX_SOURCE_SIZE)
        return;
    GString *text =
        hw_substitute(overlay->substitution, source->text, source->size, HW_MAX_SOURCE_SIZE);
    if (text && text->len > HW_MAX_SOURCE_SIZE) {
        g_string_free(text, true);
        hw_report_at(source, source->text, 0, HW_ERROR, HW_TOO_LARGE, "split it",
                     "the custom map would make the file larger than 32 MiB, and was not applied");
    } else if (text) {
        source->original = g_string_new_len(source->text, (gssize)source->size);
        g_free(source->text);
        source->size = text->len;
        source->text = g_string_free(text, false);
    }
}

void hw_overlay_includes(hw_source *source) {
    if (!source->original || strstr(source->original->str, "hip/hip_runtime"))
        return;
    HW_EACH (hw_include, include, source->includes)
        if (g_str_has_prefix(include->spelling, "hip/hip_runtime"))
            ((hw_token *)include->at)->flags |= HW_CONDITIONAL;
}

// A file that was refused is copied as it was.
void hw_overlay_port(hw_source *source) {
    if (source->original && !source->port)
        source->port = source->tokens
                           ? g_string_new_len(source->text, (gssize)source->size)
                           : g_string_new_len(source->original->str, (gssize)source->original->len);
}

bool hw_is_added_header(const hw_include *include) {
    const hw_header *header = include->header;
    return header && g_str_equal(header->cuda, include->spelling) &&
           g_strcmp0(header->hip, header->cuda) != 0 && !hw_stock_header_of(include->spelling);
}

// An added header may lie beside its includer, so its quotes stay.
static void port_added_headers(hw_source *source) {
    HW_EACH (hw_include, include, source->includes)
        if (hw_is_added_header(include) && include->header->hip) {
            const char *start = include->at->text + 1;
            hw_edit(source, include->at, start, start + include->length - 2, include->header->hip);
            include->header = NULL;
            include->is_own = true;
        }
}

// The longest added name that starts at `first`, or NULL. `*last` is moved to its end.
static const hw_name *added_name(const hw_overlay *overlay, hw_token *first, hw_token **last) {
    enum { MOST_PARTS = 16 };
    uint16_t found = first->kind == HW_KEYWORD ? hw_name_of_token(first) : first->name;
    found = found >= overlay->first_added ? found : 0;
    *last = first;
    g_autoptr(GString) path =
        hw_is(first + 1, "::") ? g_string_new_len(first->text, first->length) : NULL;
    for (hw_token *t = first + 2; path && hw_is(t - 1, "::") && hw_is_word(t); t += 2) {
        g_string_append_len(g_string_append(path, "::"), t->text, t->length);
        uint16_t longer = hw_name_of(path->str);
        if (longer >= overlay->first_added) {
            found = longer;
            *last = t;
        }
        if ((t - first) / 2 == MOST_PARTS)
            break;
    }
    return found ? &hw_names[found] : NULL;
}

static bool is_directive_word(const hw_token *token) {
    return token->flags & HW_IN_DIRECTIVE && hw_is(token - 1, "#") && token[-2].kind == HW_END;
}

// A name that only a map knows is renamed wherever it stands, the program's declarations included.
static void port_added_names(hw_source *source, const hw_overlay *overlay) {
    HW_EACH_TOKEN (token, source) {
        hw_token *last;
        const hw_name *name = hw_is_word(token) && !is_directive_word(token)
                                  ? added_name(overlay, token, &last)
                                  : NULL;
        if (!name)
            continue;
        if (hw_use_name(source, token, name) && !g_str_equal(name->hip, name->cuda))
            hw_replace_range(source, (hw_range){token, last}, name->hip);
        for (hw_token *part = token; part <= last; part++)
            part->name = 0;
        token = last;
    }
}

// Two rules know their names by spelling, and would not see that a map has changed the row.
static void port_overridden_names(hw_source *source) {
    HW_EACH_TOKEN (token, source) {
        const hw_name *name = &hw_names[token->name];
        if (token->name >= hw_name_count || name->hip == hw_stock_names[token->name].hip)
            continue;
        if (hw_is(token, "warpSize") && hw_is_member_access(token)) {
            token->name = 0;
        } else if (hw_is_one_of(token, "cudaGetLastError cudaPeekAtLastError") &&
                   !(token->flags & HW_OWN)) {
            if (hw_use_name(source, token, name))
                hw_replace(source, token, name->hip);
            token->flags |= HW_OWN;
        }
    }
}

static void port_for_other_base(hw_source *source) {
    HW_EACH_TOKEN (token, source)
        token->flags &= ~HW_NATIVE;
    hw_port_includes(source);
    hw_port_names(source);
    source->needs_runtime = false;
    source->support = 0;
    HW_EACH (hw_finding, finding, source->findings) {
        g_autofree char *before = finding->message;
        GString *message = g_string_new(before);
        g_string_replace(message, " in ROCm", " in the map", 1);
        g_string_replace(message, " in HIP", " in the port", 1);
        finding->message = g_string_free(message, false);
    }
}

bool hw_overlay_rules(hw_source *source) {
    const hw_overlay *overlay = source->options->overlay;
    if (!overlay)
        return false;
    port_added_headers(source);
    if (overlay->names->len > overlay->first_added)
        port_added_names(source, overlay);
    if (overlay->maps->len)
        port_overridden_names(source);
    if (overlay->torch)
        hw_port_torch(source);
    if (overlay->is_other_base)
        port_for_other_base(source);
    return overlay->is_other_base;
}
