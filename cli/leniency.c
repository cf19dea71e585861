#include "cli/leniency.h"

#include <glib.h>

bool hw_calls_for_leniency(const char *messages) {
    return g_regex_match_simple("error: \\S*(use of undeclared|unknown type name|no matching|"
                                "no (member|type|template) named|no viable|reference to __host__)",
                                messages, G_REGEX_RAW, 0);
}

static char *first_error(const char *messages) {
    const char *error = strstr(messages, "error: ");
    return error ? g_strndup(error, strcspn(error, "\n")) : g_strdup("");
}

char *hw_join_attempts(const char *strict, const char *lenient) {
    g_autofree char *one = first_error(strict), *other = first_error(lenient);
    return g_str_equal(one, other)
               ? g_strdup(strict)
               : g_strconcat(
                     strict, g_str_has_suffix(strict, "\n") ? "" : "\n",
                     "hipwright: note: without the checks that nvcc leaves out, clang says:\n",
                     lenient, NULL);
}
