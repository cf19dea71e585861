#include "hipify/core/graph.h"

// Adds each file's bits to those of its includers, or of the files that it includes, until
// nothing changes. A file is visited again only when it gains a bit.
static void spread(GPtrArray *sources, hw_bits *bits, bool upwards) {
    g_autoptr(GPtrArray) pending = g_ptr_array_copy(sources, NULL, NULL);
    g_ptr_array_set_free_func(pending, NULL);
    while (pending->len) {
        const hw_source *from = g_ptr_array_steal_index(pending, pending->len - 1);
        guint count = upwards ? from->includers->len : from->includes->len;
        for (guint i = 0; i < count; i++) {
            hw_source *to = upwards ? from->includers->pdata[i]
                                    : g_array_index(from->includes, hw_include, i).target;
            if (to && bits[from->number] & ~bits[to->number]) {
                bits[to->number] |= bits[from->number];
                g_ptr_array_add(pending, to);
            }
        }
    }
}

static void visit(GPtrArray *found, unsigned *seen, unsigned stamp, hw_source *source) {
    if (source && seen[source->number] != stamp) {
        seen[source->number] = stamp;
        g_ptr_array_add(found, source);
    }
}

// A declaration is seen by the files that include its file, and by all that those include.
static void relate(hw_source *declarer, unsigned *seen) {
    unsigned stamp = declarer->number + 1;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    visit(found, seen, stamp, declarer);
    for (guint i = 0; i < found->len; i++) {
        const GPtrArray *includers = ((hw_source *)found->pdata[i])->includers;
        for (guint k = 0; k < includers->len; k++)
            visit(found, seen, stamp, includers->pdata[k]);
    }
    for (guint i = 0; i < found->len; i++) {
        hw_source *source = found->pdata[i];
        g_ptr_array_add(source->related, declarer);
        HW_EACH (hw_include, include, source->includes)
            visit(found, seen, stamp, include->target);
    }
}

void hw_spread_libraries(GPtrArray *sources) {
    guint count = sources->len;
    g_autofree hw_bits *libraries = g_new0(hw_bits, count);
    for (guint i = 0; i < count; i++)
        libraries[i] = ((hw_source *)sources->pdata[i])->libraries;
    spread(sources, libraries, true);
    spread(sources, libraries, false);
    for (guint i = 0; i < count; i++)
        ((hw_source *)sources->pdata[i])->unit_libraries = libraries[i];
}

void hw_link_sources(GPtrArray *sources) {
    guint count = sources->len;
    for (guint i = 0; i < count; i++) {
        hw_source *source = sources->pdata[i];
        HW_EACH (hw_include, include, source->includes) {
            if (include->target)
                g_ptr_array_add(include->target->includers, source);
            else if (include->header && !include->is_own)
                source->libraries |= include->header->libraries;
        }
    }
    hw_spread_libraries(sources);

    g_autofree unsigned *seen = g_new0(unsigned, count);
    for (guint i = 0; i < count; i++) {
        hw_source *source = sources->pdata[i];
        if (source->declarations->len || source->pasters->len || source->vector_aliases->len ||
            source->classes->len || source->aggregates->len || source->heads->len)
            relate(source, seen);
    }
}

static bool is_nested(const hw_include *include) {
    return include->code->parent || include->code->partner < 0;
}

void hw_hoist_support(GPtrArray *sources) {
    g_autofree hw_bits *support = g_new0(hw_bits, sources->len);
    for (guint i = 0; i < sources->len; i++)
        support[i] = ((hw_source *)sources->pdata[i])->support;
    spread(sources, support, true);
    for (guint i = 0; i < sources->len; i++) {
        hw_source *source = sources->pdata[i];
        bool is_unit = hw_has_suffix(source->name, "cu");
        HW_EACH (hw_include, include, source->includes)
            if (include->target &&
                (is_nested(include) || (is_unit && !(include->at->flags & HW_DEAD))))
                source->support |= support[include->target->number];
    }
}

void hw_hoist_namesakes(GPtrArray *sources) {
    g_autofree hw_bits *namesakes = g_new0(hw_bits, sources->len);
    for (guint i = 0; i < sources->len; i++)
        namesakes[i] = ((hw_source *)sources->pdata[i])->namesakes;
    spread(sources, namesakes, true);
    for (guint i = 0; i < sources->len; i++)
        ((hw_source *)sources->pdata[i])->namesakes = namesakes[i];
}
