#include "verify/recording.h"

#include "base/scratch.h"
#include "base/toolchain.h"
#include "cleaner/named_files.h"
#include "verify/trace.h"

#include <fcntl.h>
#include <unistd.h>

#define TRACER "libhipwright-tracer.so"

static bool may_replace(const char *path, hw_log *log) {
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? MIN(g_mapped_file_get_length(file), strlen(HW_TRACE_MARK)) : 0;
    bool is_free =
        file ? !size || (size == strlen(HW_TRACE_MARK) &&
                         memcmp(g_mapped_file_get_contents(file), HW_TRACE_MARK, size) == 0)
             : !g_file_test(path, G_FILE_TEST_EXISTS);
    return is_free ||
           !hw_trouble(log, "%s is no trace; move it away, or choose another name", path);
}

// The loader parts its list at blanks, which a link among the temporary files does not have.
static char **with_tracer(const char *scratch, GError **error) {
    g_autofree char *tracer = hw_own_file(TRACER), *link = g_build_filename(scratch, TRACER, NULL);
    g_autofree char *preloads = g_strjoin(":", link, g_getenv("LD_PRELOAD"), NULL);
    return hw_link_scratch(link, tracer, error)
               ? g_environ_setenv(g_get_environ(), "LD_PRELOAD", preloads, true)
               : NULL;
}

static int record_in(const char *scratch, const char *const *command, const char *output,
                     hw_log *log) {
    g_autoptr(GError) error = NULL;
    g_autofree char *program = g_find_program_in_path(command[0]),
                    *path = g_build_filename(scratch, "trace", NULL);
    if (!program)
        return hw_trouble(log, "cannot start %s: there is no such program", command[0]);
    g_auto(GStrv) environment = with_tracer(scratch, &error);
    hw_comparison how = {{program},
                         .run.arguments = command,
                         .folders = {"."},
                         .environments = {(const char *const *)environment},
                         .is_in_foreground = true};
    g_auto(hw_session) session = {0};
    uint64_t launches = 0;
    int file = environment && hw_write_scratch(path, "", 0, 0600, &error)
                   ? open(path, O_WRONLY | O_CLOEXEC)
                   : -1;
    bool is_written = !error && hw_session_start(&session, &how, HW_CUDA, false, &error) &&
                      hw_write_trace(&session, file, &launches, &error);
    close(file);
    g_autoptr(GMappedFile) trace = is_written ? g_mapped_file_new(path, false, &error) : NULL;
    if (!trace)
        return hw_trouble(log, "%s", error->message);
    hw_content content = {HW_FILE, g_mapped_file_get_contents(trace),
                          g_mapped_file_get_length(trace), .mode = 0666};
    g_autofree char *folder = g_path_get_dirname(output);
    if (!hw_make_named_folder(log, folder) || !may_replace(output, log) ||
        !hw_replace_file(log, output, &content))
        return HW_EXIT_TROUBLE;
    if (!launches)
        hw_say(log, "hipwright: no launch was seen; a program of nvcc's must be linked with "
                    "-cudart shared\n");
    else
        hw_say(log,
               "hipwright: recorded %" G_GUINT64_FORMAT
               " launch%s in %s; the command's exit status is %d\n",
               launches, launches == 1 ? "" : "es", output, session.status);
    return launches && !session.status ? HW_EXIT_OK : HW_EXIT_FINDINGS;
}

int hw_record(const char *const *command, const char *output, hw_log *log) {
    g_autoptr(GError) error = NULL;
    if (!may_replace(output, log))
        return HW_EXIT_TROUBLE;
    g_autofree char *scratch = hw_scratch_folder(&error);
    if (!scratch)
        return hw_trouble(log, "%s", error->message);
    int status = record_in(scratch, command, output, log);
    hw_remove_scratch(scratch);
    return status;
}
