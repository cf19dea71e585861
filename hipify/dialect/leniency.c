#include "hipify/dialect/leniency.h"

#include "base/texts.h"

static const char *const lenient_flags[] = {"-fgpu-defer-diag", "-fdelayed-template-parsing"};

static bool parses_late(const hw_attempts *attempts) {
    return attempts->flags == G_N_ELEMENTS(lenient_flags);
}

void hw_attempts_clear(hw_attempts *attempts) {
    g_free(attempts->first);
    g_free(attempts->last);
}

bool hw_relax(hw_attempts *attempts, const char *messages, GPtrArray *flags) {
    g_free(attempts->last);
    attempts->last = g_strdup(messages);
    attempts->first = attempts->first ? attempts->first : g_strdup(messages);
    if (parses_late(attempts) ||
        !g_regex_match_simple("error: \\S*(use of undeclared|unknown type name|no matching|"
                              "no (member|type|template) named|no viable|reference to __host__)",
                              messages, G_REGEX_RAW, 0))
        return false;
    hw_add(flags, lenient_flags[attempts->flags++]);
    return true;
}

// The line of the first error, without colours and with no "error:" for a build's log to count.
static char *first_error(const char *messages) {
    const char *error = strstr(messages, "error: "), *line = error;
    if (!error)
        return g_strdup("");
    while (line > messages && line[-1] != '\n')
        line--;
    g_autofree char *text = g_strndup(line, strcspn(line, "\n"));
    g_auto(GStrv) pieces = g_regex_split_simple("\\e\\[[\\d;]*m|error: ", text, G_REGEX_RAW, 0);
    return g_strjoinv("", pieces);
}

char *hw_failure_of(const hw_attempts *attempts) {
    g_autofree char *one = first_error(attempts->first), *other = first_error(attempts->last);
    return g_str_equal(one, other)
               ? g_strdup(attempts->first)
               : g_strconcat(
                     attempts->first, g_str_has_suffix(attempts->first, "\n") ? "" : "\n",
                     "hipwright: note: without the checks that nvcc leaves out, clang says:\n",
                     attempts->last, NULL);
}

char *hw_leniency_advice(const hw_attempts *attempts) {
    return g_strjoin(" ", "give hipcc", lenient_flags[0],
                     parses_late(attempts) ? lenient_flags[1] : NULL, NULL);
}

char *hw_leniency_warning(const hw_attempts *attempts) {
    if (!parses_late(attempts))
        return g_strdup("");
    g_autofree char *error = first_error(attempts->last);
    return g_strdup_printf("hipwright: warning: with %s, a template may call an overload that is "
                           "declared after it, where nvcc does not; to do without the flag, mend "
                           "the unused templates, starting at %s\n",
                           lenient_flags[1], error);
}
