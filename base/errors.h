// The errors that functions return in a GError, beside those of GLib.
#ifndef HW_BASE_ERRORS_H
#define HW_BASE_ERRORS_H

#include <glib.h>
#include <stdbool.h>

#define HW_TOOL_ERROR g_quark_from_static_string("hw-tool")

typedef enum {
    HW_TOOL_MISSING,  // a tool, a header or a file that it needs
    HW_TOOL_REJECTED, // the program does not compile or link
} hw_tool_error;

// Sets `error` from errno, as "cannot ACTION PATH: reason", and returns false.
bool hw_fail(GError **error, const char *action, const char *path);

#endif
