#include "verify/project_copy.h"

#include "base/cache.h"
#include "base/paths.h"
#include "base/texts.h"
#include "base/toolchain.h"
#include "port/build_files.h"

#include <ar.h>
#include <elf.h>
#include <stdlib.h>
#include <sys/stat.h>

bool hw_is_binary_with(const char *path, const char *const *words) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    const char *data = size >= SARMAG ? g_mapped_file_get_contents(file) : NULL;
    if (!data || (memcmp(data, ELFMAG, SELFMAG) != 0 && memcmp(data, ARMAG, SARMAG) != 0))
        return false;
    for (; *words; words++)
        if (memmem(data, size, *words, strlen(*words)))
            return true;
    return false;
}

// A build would take these for up to date, and CMake's would lead it back to the project.
static bool is_of_earlier_build(const char *path, const char *name, mode_t mode) {
    static const char *const marks[] = {"__cudaRegister", "__hipRegister",    "libcudart.so",
                                        "libamdhip64.so", HW_RUNTIME_LIBRARY, NULL};
    if (S_ISDIR(mode))
        return g_str_equal(name, "CMakeFiles") ||
               (hw_folder_has(path, "CMakeCache.txt") && !hw_folder_has(path, "CMakeLists.txt"));
    return S_ISREG(mode) &&
           (g_str_equal(name, "CMakeCache.txt") ||
            hw_is_binary_with(path, g_str_has_suffix(name, ".o") ? (const char *const[]){"", NULL}
                                                                 : marks));
}

static bool is_the_cache(const struct stat *status) {
    struct stat cache;
    return stat(hw_cache_folder(), &cache) == 0 && cache.st_dev == status->st_dev &&
           cache.st_ino == status->st_ino;
}

// A link into the project must lead into the copy, and any other to where it did.
static bool copy_link(const char *project, const char *root, const char *from, const char *to,
                      GError **error) {
    g_autofree char *text = g_file_read_link(from, error), *folder = g_path_get_dirname(from);
    g_autofree char *target = realpath(from, NULL);
    if (!text)
        return false;
    target = target ? target : g_canonicalize_filename(text, folder);
    const char *inside = hw_path_below(project, target);
    g_autofree char *in_copy = inside ? g_build_filename(root, inside, NULL) : NULL;
    return hw_link_scratch(to, inside ? in_copy : target, error);
}

// The copy is built with the stand-in for nvcc, so a ported build file gives way to its original.
static bool copy_file(hw_generated *generated, const char *from, const char *to,
                      struct stat *status, GError **error) {
    g_autofree char *original = hw_original_of_build_file(generated, from);
    if (original)
        stat(original, status);
    return hw_copy_scratch(to, original ?: from, status, error);
}

static bool copy_folder(hw_generated *generated, const char *project, const char *root,
                        const char *place, GError **error) {
    g_autofree char *folder = g_build_filename(project, place, NULL);
    g_autofree char *copy = g_build_filename(root, place, NULL);
    g_autoptr(GPtrArray) names = hw_list_folder(folder, error);
    if (!names || !hw_make_scratch_folder(copy, error))
        return false;
    HW_EACH_TEXT (name, names) {
        g_autofree char *from = g_build_filename(folder, *name, NULL);
        g_autofree char *to = g_build_filename(copy, *name, NULL);
        g_autofree char *inner = g_build_filename(place, *name, NULL);
        struct stat status;
        if (lstat(from, &status) != 0 || hw_is_version_control(*name) ||
            is_of_earlier_build(from, *name, status.st_mode) || is_the_cache(&status))
            continue;
        if ((S_ISDIR(status.st_mode) && !copy_folder(generated, project, root, inner, error)) ||
            (S_ISREG(status.st_mode) && !copy_file(generated, from, to, &status, error)) ||
            (S_ISLNK(status.st_mode) && !copy_link(project, root, from, to, error)))
            return false;
    }
    return true;
}

bool hw_copy_project(const char *project, const char *copy, GError **error) {
    g_autoptr(GHashTable) generated = hw_generated_new();
    return copy_folder(generated, project, copy, "", error);
}
