// The manifest and the journal. An input is a manifest, then a form feed, then a journal. Whatever
// they say, cleaning touches nothing outside the folder, and what is loaded survives being saved.
#include "cleaner/generated.h"
#include "cleaner/output.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED) {
    return remove(path);
}

static void put(int root, const char *path, hw_file_kind kind, const void *bytes, size_t size) {
    hw_content content = {kind, bytes, size, 0666, false};
    g_assert_true(hw_write_beneath(root, path, &content, NULL));
}

// Every file holds "x", so that one hash in a seed fits them all.
static void furnish(int top, const uint8_t *data, size_t size) {
    const uint8_t *feed = memchr(data, '\f', size);
    put(top, "victim", HW_FILE, "x", 1);
    put(top, "out/a", HW_FILE, "x", 1);
    put(top, "out/b/c", HW_FILE, "x", 1);
    put(top, "out/up", HW_LINK, "..", 2);
    g_autofree char *original = g_strconcat("out/" HW_ORIGINALS "/", hw_hash_of("y", 1).hex, NULL);
    put(top, original, HW_FILE, "y", 1);
    if (feed != data)
        put(top, "out/" HW_MANIFEST, HW_FILE, data, feed ? (size_t)(feed - data) : size);
    if (feed)
        put(top, "out/" HW_JOURNAL, HW_FILE, feed + 1, data + size - feed - 1);
}

static void check_round_trip(hw_manifest *manifest, const char *folder) {
    int root = open(folder, O_PATH | O_DIRECTORY);
    g_autoptr(GHashTable) again = hw_manifest_new();
    g_assert_true(hw_manifest_save(manifest, root, NULL, NULL) &&
                  hw_manifest_load(again, root, NULL));
    close(root);
    g_autoptr(GPtrArray) paths = hw_manifest_paths(manifest);
    g_assert_cmpuint(paths->len, ==, g_hash_table_size(again));
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *before = hw_journal_line(g_hash_table_lookup(manifest, paths->pdata[i]));
        g_autofree char *after = hw_journal_line(g_hash_table_lookup(again, paths->pdata[i]));
        g_assert_cmpstr(before, ==, after);
    }
}

static void clean(const char *folder, bool force) {
    hw_output *output = hw_output_open(folder, (hw_output_options){.force = force}, NULL);
    if (!output)
        return;
    hw_manifest *manifest = hw_output_manifest(output);
    check_round_trip(manifest, folder);
    g_ptr_array_unref(hw_unused_support(manifest));
    g_autoptr(GPtrArray) paths = hw_manifest_paths(manifest);
    for (guint i = paths->len; i-- > 0;) {
        g_autofree char *path = g_strdup(paths->pdata[i]);
        hw_output_undo(output, path, NULL);
    }
    hw_output_close(output, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *scratch = g_dir_make_tmp("hipwright-fuzz-XXXXXX", NULL);
    g_autofree char *folder = g_build_filename(scratch, "out", NULL);
    g_autofree char *file = g_build_filename(folder, "b/c", NULL);
    int top = open(scratch, O_PATH | O_DIRECTORY);
    furnish(top, data, size);

    g_autoptr(GHashTable) generated = hw_generated_new();
    const char *owner;
    hw_generated_find(generated, file, &owner, NULL);
    clean(folder, size % 2);

    hw_state victim;
    hw_hash x = hw_hash_of("x", 1);
    g_assert_true(hw_inspect(top, "victim", &victim, NULL) && hw_same_hash(&victim.hash, &x));
    close(top);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return 0;
}
