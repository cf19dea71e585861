#include "nvcc/settings.h"

#include "base/paths.h"
#include "base/texts.h"
#include "port/inputs.h"

#include <stdlib.h>
#include <unistd.h>

// Patches change what is compiled, so a stranger's file in a folder such as /tmp must not count.
static bool is_trusted(const char *path, uid_t sources_owner) {
    struct stat status;
    return lstat(path, &status) == 0 &&
           (status.st_uid == sources_owner || status.st_uid == geteuid() || status.st_uid == 0);
}

static char *nearest_project(const char *source) {
    struct stat status;
    if (!source || stat(source, &status) != 0)
        return NULL;
    g_autofree char *folder = g_strdup(source);
    for (char *end; (end = strrchr(folder, '/'));) {
        *end = '\0';
        g_autofree char *path = g_strconcat(folder, "/" HW_PROJECT_FILE, NULL);
        if (is_trusted(path, status.st_uid))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static void reset(hw_settings *settings) {
    settings->path = NULL;
    hw_request_init(&settings->request);
    settings->request.options.cuda_arch = 0;
}

// Paths in patches count from the project's sources, or else from its folder.
static void set_tops(hw_settings *settings) {
    hw_request *request = &settings->request;
    g_ptr_array_extend_and_steal(request->tops, hw_root_folders(request));
    g_autofree char *folder = g_path_get_dirname(settings->path);
    char *real = request->tops->len ? NULL : realpath(folder, NULL);
    if (real)
        g_ptr_array_add(request->tops, real);
}

bool hw_settings_for(hw_settings *settings, const char *source, hw_log *log) {
    reset(settings);
    g_autofree char *real = source ? realpath(source, NULL) : NULL;
    const char *named = g_getenv(HW_PROJECT_VARIABLE);
    settings->path = named && *named ? g_canonicalize_filename(named, NULL) : nearest_project(real);
    if (!settings->path)
        return true;
    if (!hw_read_settings(&settings->request, settings->path, log))
        return false;
    const char *output = settings->request.output;
    g_autofree char *real_output = output ? realpath(output, NULL) : NULL;
    if (real && real_output && hw_path_below(real_output, real)) {
        hw_settings_clear(settings);
        reset(settings);
    } else {
        set_tops(settings);
    }
    return true;
}

void hw_settings_clear(hw_settings *settings) {
    g_free(settings->path);
    hw_request_clear(&settings->request);
}

GPtrArray *hw_settings_files(const hw_settings *settings) {
    GPtrArray *files = hw_texts_new();
    hw_add(files, settings->path);
    hw_add_all(files, settings->request.maps);
    const char *patches = settings->request.patches;
    g_autoptr(GPtrArray) names = patches ? hw_list_folder(patches, NULL) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(patches, names->pdata[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            hw_add(files, path);
    }
    return files;
}
