#include "patches/series.h"

#include "patches/patch.h"

#include <string.h>

static const char *const stage_names[] = {[HW_SOURCE_STAGE] = "source", [HW_PORT_STAGE] = "port"};

static void clear_listing(void *listing) {
    g_free(((hw_listing *)listing)->name);
}

// The next line without the blanks around it; empty for a comment.
static char *take_statement(hw_span *text) {
    hw_span span = hw_take_line(text);
    char *line = g_strstrip(g_strndup(span.at, span.size));
    if (*line == '#')
        *line = '\0';
    return line;
}

// Ends the first word of `line`, and returns what follows it.
static char *split_word(char *line) {
    char *rest = line + strcspn(line, " \t");
    if (*rest)
        *rest++ = '\0';
    return g_strchug(rest);
}

// These return NULL, or what is wrong.
static const char *read_version(char *line) {
    const char *number = split_word(line);
    if (!g_str_equal(line, "version"))
        return "a series starts with 'version 1'";
    return g_str_equal(number, "1") ? NULL : "this version needs a newer hipwright";
}

static const char *read_listing(char *line, hw_listing *listing) {
    char *name = split_word(line);
    listing->stage = g_str_equal(line, "source") ? HW_SOURCE_STAGE : HW_PORT_STAGE;
    if (!g_str_equal(line, stage_names[listing->stage]))
        return "a line is 'port NAME' or 'source NAME'";
    guint64 strip = 1;
    if (g_str_has_prefix(name, "-p")) {
        const char *number = name + 2;
        name = split_word(name);
        if (!g_ascii_string_to_unsigned(number, 10, 0, 99, &strip, NULL))
            return "-p takes a number from 0 to 99";
    }
    if (!hw_is_patchable(name))
        return "a patch is named by its path inside the folder";
    listing->strip = strip;
    listing->name = g_strdup(name);
    return NULL;
}

GArray *hw_series_parse(hw_span text, GError **error) {
    g_autoptr(GArray) listings = g_array_new(false, false, sizeof(hw_listing));
    g_array_set_clear_func(listings, clear_listing);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const char *problem =
        hw_is_binary(text) ? "this is not text; save it as UTF-8" : hw_start_text(&text);
    size_t number = 0;
    for (bool has_version = false; text.size && !problem; number++) {
        g_autofree char *line = take_statement(&text);
        if (!*line)
            continue;
        hw_listing listing = {.line = number};
        problem = has_version ? read_listing(line, &listing) : read_version(line);
        has_version = true;
        if (listing.name)
            g_array_append_val(listings, listing);
        if (listing.name && !g_hash_table_add(names, listing.name))
            problem = "this patch is listed twice";
    }
    if (!problem)
        return g_steal_pointer(&listings);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%zu: %s", MAX(number, 1), problem);
    return NULL;
}

bool hw_series_is_blank(hw_span text) {
    if (hw_start_text(&text))
        return false;
    while (text.size) {
        g_autofree char *line = take_statement(&text);
        if (*line)
            return false;
    }
    return true;
}

void hw_series_format(GString *out, const hw_listing *listing) {
    g_string_append(out, stage_names[listing->stage]);
    if (listing->strip != 1 || g_str_has_prefix(listing->name, "-p"))
        g_string_append_printf(out, " -p%u", listing->strip);
    g_string_append_printf(out, " %s\n", listing->name);
}
