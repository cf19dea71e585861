#include "cleaner/report_files.h"

#include "cleaner/generated.h"
#include "cleaner/named_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Globs for the start of each kind of report, with its blanks left out.
static const struct {
    const char *suffix, *start;
} signatures[] = {
    {".json", "*{\"format\":\"hipwright-report\",*"},
    {".json", "{\"version\":1,\"program\":\"*\",\"tolerance\":{\"absolute\":*"},
    {".json", "{\"version\":1,\"programs\":[{\"version\":1,*\",\"tolerance\":{\"absolute\":*"},
    {".json", "{\"version\":1,\"programs\":[]}"},
    {".sarif", "*\"runs\":[{\"tool\":{\"driver\":{\"name\":\"hipwright\",*"},
    {".html", "*<metaname=\"generator\"content=\"hipwright*"},
    {".xml", "<?xml*?><testsuitename=\"hipwrightverify\"*"},
    {".xml", "<?xml*?><testsuites><testsuitename=\"hipwrightverify\"*"},
    {".xml", "<?xml*?><testsuites></testsuites>"},
};

static char *read_start(const char *path) {
    char head[4096];
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : pread(file, head, sizeof head, 0), kept = 0;
    if (file >= 0)
        close(file);
    for (ssize_t i = 0; i < size; i++)
        if (g_ascii_isgraph(head[i]))
            head[kept++] = head[i];
    return g_strndup(head, kept);
}

bool hw_is_report(const char *path) {
    const char *dot = strrchr(path, '.');
    g_autofree char *start = NULL;
    for (size_t i = 0; dot && i < G_N_ELEMENTS(signatures); i++) {
        if (g_ascii_strcasecmp(dot, signatures[i].suffix) != 0)
            continue;
        start = start ? start : read_start(path);
        if (g_pattern_match_simple(signatures[i].start, start))
            return true;
    }
    return false;
}

static bool is_output(const char *path) {
    g_autoptr(GHashTable) generated = hw_generated_new();
    g_autofree char *real = realpath(path, NULL);
    const char *folder;
    return real && hw_generated_find(generated, real, &folder, NULL);
}

// An empty file, such as mktemp makes, has nothing to lose.
bool hw_may_write_report(hw_log *log, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || !hw_trouble(log, "cannot write %s: %s", path, g_strerror(errno));
    if (S_ISREG(status.st_mode) && (!status.st_size || hw_is_report(path)) && !is_output(path))
        return true;
    return !hw_trouble(log,
                       "%s is not a report of hipwright's; move it away, or choose another "
                       "name for the report",
                       path);
}

// The run may have put an output in the report's place since it began.
bool hw_write_report(hw_log *log, const char *path, const char *text, size_t size, mode_t mode) {
    g_autofree char *folder = g_path_get_dirname(path);
    return hw_make_named_folder(log, folder) && hw_may_write_report(log, path) &&
           hw_replace_file(log, path, &(hw_content){HW_FILE, text, size, .mode = mode});
}
