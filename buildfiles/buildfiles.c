#include "buildfiles/file.h"

#include "hipify/core/edits.h"
#include "hipify/core/output.h"

typedef void porter(hw_build_file *);

void hw_build_edit(hw_build_file *file, const char *from, const char *to, const char *text) {
    hw_edit(file->source, &(hw_token){0}, from, to, text);
}

void hw_build_warn(hw_build_file *file, const char *from, const char *to, const char *message,
                   const char *advice) {
    hw_report_at(file->source, from, to - from, HW_WARNING, HW_BUILD_LINE,
                 advice ?: "change the line, or build the original with 'hipwright build'",
                 message);
}

hw_match hw_first_match(const GRegex *pattern, const char *from, const char *to) {
    hw_match match = {.text = from};
    g_regex_match_full(pattern, from, to - from, 0, 0, &match.info, NULL);
    return match;
}

bool hw_has_match(hw_match *match) {
    int from, to;
    if (!g_match_info_matches(match->info) || !g_match_info_fetch_pos(match->info, 0, &from, &to)) {
        g_match_info_free(match->info);
        return false;
    }
    match->from = match->text + from;
    match->to = match->text + to;
    return true;
}

static porter *porter_for(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (hw_is_source_name(name))
        return NULL;
    if (g_str_equal(name, "CMakeLists.txt") || g_str_has_suffix(name, ".cmake"))
        return hw_port_cmake;
    if (g_str_has_suffix(name, ".py"))
        return hw_port_python;
    return g_regex_match(HW_PATTERN("^(GNU)?[Mm]akefile([._-].*)?$|\\.(mk|mak|make)$|^[Mm]ake\\."),
                         name, 0, NULL)
               ? hw_port_makefile
               : NULL;
}

bool hw_is_build_file(const char *path) {
    return porter_for(path) && !strstr(path, HW_SUPPORT_FOLDER "/") && !strstr(path, "CMakeFiles/");
}

// All .cu files are renamed, so that patterns and paths which are put together can follow.
static void follow_renames(hw_build_file *f) {
    HW_EACH_MATCH (m, HW_PATTERN("[\\w.+-][\\w./+-]*+"), f->start, f->end) {
        g_autofree char *path = g_strndup(m.from, m.to - m.from);
        const char *port = g_hash_table_lookup(f->context->renamed, path);
        if (port && !g_str_equal(port, path))
            hw_build_edit(f, m.from, m.to, port);
        else if (g_str_has_suffix(path, ".cu"))
            hw_build_edit(f, m.to - strlen("cu"), m.to, "hip");
    }
}

void hw_port_build_file(hw_source *source, const hw_build_context *context) {
    hw_build_file f = {source, context, hw_source_start(source),
                       .end = source->text + source->size};
    porter *port = porter_for(context->place);
    if (source->size > HW_MAX_SOURCE_SIZE ||
        (port == hw_port_python && !hw_span_has(HW_PATTERN("cpp_extension"), f.start, f.end)) ||
        hw_span_has(HW_PATTERN("hipwright"), f.start, f.end))
        return;
    const char *first_break = memchr(f.start, '\n', f.end - f.start);
    f.newline = first_break && first_break > f.start && first_break[-1] == '\r' ? "\r\n" : "\n";
    f.has_fast_host = hw_span_has(HW_PATTERN("-ffast-math|-Ofast"), f.start, f.end);
    port(&f);
    if (context->renamed)
        follow_renames(&f);
    hw_write_edited(source, false);
}

GString *hw_build_file_port(const char *text, size_t size, const hw_build_context *context) {
    char *copy = g_string_free(g_string_new_len(text, (gssize)size), false);
    hw_source *source = hw_source_new(context->place, copy, size, &(hw_options){0});
    hw_port_build_file(source, context);
    GString *port = g_steal_pointer(&source->port);
    hw_source_free(source);
    return port;
}
