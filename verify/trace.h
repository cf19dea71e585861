// A trace is a file with all the checkpoints of one run, and what the program printed and wrote.
#ifndef HW_VERIFY_TRACE_H
#define HW_VERIFY_TRACE_H

#include "verify/session.h"

#define HW_TRACE_MARK "hipwright trace "
#define HW_MOST_TRACE_BYTES (UINT64_C(4) << 30)

typedef struct hw_trace hw_trace;

// Follows a session that has started to its end, and writes its trace to the file `descriptor`.
// `launches` gets their number, with those of libraries.
bool hw_write_trace(hw_session *session, int descriptor, uint64_t *launches, GError **error);

// Makes a session of a trace, at its first checkpoint. The whole file is checked first.
bool hw_trace_open(hw_session *session, const char *path, GError **error);
void hw_trace_advance(hw_session *session);
void hw_trace_free(hw_trace *trace);

#endif
