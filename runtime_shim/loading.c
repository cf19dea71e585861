/* Loads plug-ins, and keeps the list of back ends. */
#include "internal.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The list only grows, so it is read without the lock. */
static loaded_backend *_Atomic gpu_backends;
static pthread_mutex_t loading = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_once_t discovery = PTHREAD_ONCE_INIT;
static char discovery_problems[PROBLEMS_SIZE];

static hw_status check_table(const hw_backend *b) {
    HW_REQUIRE(b->name && *b->name && strlen(b->name) < sizeof((loaded_backend *)0)->name,
               "a back end needs a name of 1 to 31 bytes");
    HW_REQUIRE(b->count_devices && b->properties && b->synchronize && b->alloc && b->free &&
                   b->copy && b->fill && b->stream_create && b->stream_destroy &&
                   b->stream_synchronize && b->stream_wait && b->event_create && b->event_destroy &&
                   b->event_record && b->event_query && b->event_synchronize && b->event_elapsed,
               "back end %s lacks an operation that is not optional", b->name);
    HW_REQUIRE(!b->alloc_pinned == !b->free_pinned && !b->blas_create == !b->blas_destroy &&
                   !b->blas_create == !b->blas_gemm,
               "back end %s has only part of a group of optional operations", b->name);
    return HW_OK;
}

static hw_status append(const hw_backend *table) {
    HW_REQUIRE(strcmp(table->name, cpu_backend.name) != 0, "back end cpu is already loaded");
    loaded_backend *_Atomic *end = &gpu_backends;
    int32_t first_id = 0;
    for (loaded_backend *b; (b = *end); end = &b->next) {
        HW_REQUIRE(strcmp(b->name, table->name) != 0, "back end %s is already loaded", b->name);
        first_id += b->devices;
    }
    int32_t devices = 0;
    const bool counted = table->count_devices(&devices) == HW_OK;
    devices = counted && devices > 0 ? devices : 0;
    loaded_backend *added = calloc(1, sizeof *added + devices * sizeof *added->used);
    if (!added)
        return out_of_host_memory();
    snprintf(added->name, sizeof added->name, "%s", table->name);
    if (!devices)
        snprintf(added->problem, sizeof added->problem, "%s",
                 counted ? "no device" : hw_last_error());
    added->table = *table;
    added->table.name = added->name;
    added->first_id = first_id;
    added->devices = devices;
    *end = added;
    return HW_OK;
}

hw_status hw_backend_add(const hw_backend *backend) {
    ENTER();
    hw_backend table;
    HW_TRY(hw_read_struct(&table, sizeof table, backend));
    HW_TRY(check_table(&table));
    note_device_use();
    pthread_mutex_lock(&loading);
    const hw_status status = append(&table);
    pthread_mutex_unlock(&loading);
    shutdown_before_earlier_handlers();
    return status;
}

static hw_status open_plugin(const char *path) {
    static struct plugin {
        void *library;
        struct plugin *next;
    } *plugins;

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return hw_fail(HW_ERROR_NO_DEVICE, "%s", dlerror());
    for (const struct plugin *known = plugins; known; known = known->next)
        if (known->library == library)
            return HW_OK;
    hw_status (*init)(void) = (hw_status (*)(void))dlsym(library, "hw_plugin_init");
    HW_REQUIRE(init, "%s is not a plug-in: it does not define hw_plugin_init", path);
    HW_TRY(init());
    struct plugin *added = malloc(sizeof *added);
    if (!added)
        return out_of_host_memory();
    *added = (struct plugin){library, plugins};
    plugins = added;
    return HW_OK;
}

/* Made absolute at once: a relative path would not survive a change of working directory. */
static char own_folder[PATH_MAX];

__attribute__((constructor)) static void find_own_folder(void) {
    Dl_info library;
    if (dladdr(own_folder, &library) && realpath(library.dli_fname, own_folder))
        dirname(own_folder);
}

hw_status hw_backend_load(const char *name) {
    ENTER();
    REQUIRE_POINTER(name);
    char file[PATH_MAX + NAME_MAX];
    snprintf(file, sizeof file, "%s/libhw_%s.so", own_folder, name);
    pthread_mutex_lock(&loading);
    const hw_status status = open_plugin(strchr(name, '/') ? name : file);
    pthread_mutex_unlock(&loading);
    return status;
}

static void add_problem(char *text, size_t size, const char *backend, const char *problem) {
    const size_t length = strlen(text);
    snprintf(text + length, size - length, "; %s: %s", backend, problem);
}

static void load_listed_backends(void) {
    const char *listed = secure_getenv("HW_BACKENDS");
    char *names = strdup(listed ? listed : "cuda:hip");
    for (char *rest = names, *name; (name = strsep(&rest, ":"));)
        if (*name && hw_backend_load(name) != HW_OK)
            add_problem(discovery_problems, sizeof discovery_problems, name, hw_last_error());
    free(names);
}

loaded_backend *loaded_backends(void) {
    return gpu_backends;
}

loaded_backend *discovered_backends(void) {
    pthread_once(&discovery, load_listed_backends);
    return gpu_backends;
}

void list_backend_problems(char text[PROBLEMS_SIZE]) {
    memcpy(text, discovery_problems, PROBLEMS_SIZE);
    for (const loaded_backend *b = gpu_backends; b; b = b->next)
        if (*b->problem)
            add_problem(text, PROBLEMS_SIZE, b->name, b->problem);
}

hw_status hw_backend_count(int32_t *count) {
    ENTER();
    REQUIRE_POINTER(count);
    *count = 1;
    for (const loaded_backend *b = discovered_backends(); b; b = b->next)
        ++*count;
    return HW_OK;
}

hw_status hw_backend_describe(int32_t index, hw_backend_info *info) {
    ENTER();
    hw_backend_info ours = {sizeof ours, cpu_backend.name, "", 1, {HW_CPU, 0}};
    if (index != 0) {
        const loaded_backend *b = discovered_backends();
        for (int32_t i = 1; b && i != index; i++)
            b = b->next;
        HW_REQUIRE(b, "there is no back end number %d", index);
        ours =
            (hw_backend_info){sizeof ours, b->name, b->problem, b->devices, {HW_GPU, b->first_id}};
    }
    return write_struct(info, &ours, sizeof ours);
}
