// libFuzzer's target for the patch queue. The input is read as a series and as a patch. It is also
// cut at form feeds into a patch, a file, its base and an edit of that base, which are applied,
// merged, formatted and read back.
#include "patches/apply.h"
#include "patches/series.h"

#include <stdint.h>
#include <string.h>

enum { PATCH, CURRENT, BASE, EDITED, PARTS };

static GBytes *load(void *parts G_GNUC_UNUSED, void *origin) {
    return g_bytes_ref(origin);
}

static GBytes *base(void *parts, const char *id G_GNUC_UNUSED) {
    return g_bytes_ref(((GBytes **)parts)[BASE]);
}

static hw_files *tree_of(GBytes **parts, const char *path, GBytes *bytes) {
    hw_files *files = hw_files_new((hw_host){parts, load, base, NULL, NULL});
    if (bytes)
        hw_files_add(files, path, HW_PLAIN_MODE, g_bytes_get_size(bytes), bytes);
    return files;
}

static void check_series(hw_span text) {
    g_autoptr(GArray) listings = hw_series_parse(text, NULL);
    g_autoptr(GString) again = g_string_new(HW_SERIES_HEAD);
    for (guint i = 0; listings && i < listings->len; i++)
        hw_series_format(again, &g_array_index(listings, hw_listing, i));
    g_autoptr(GArray) reread = hw_series_parse((hw_span){again->str, again->len}, NULL);
    g_assert(reread && reread->len == (listings ? listings->len : 0));
    for (guint i = 0; listings && i < listings->len; i++)
        g_assert_cmpstr(g_array_index(listings, hw_listing, i).name, ==,
                        g_array_index(reread, hw_listing, i).name);
}

// Whatever a patch says, nothing in the tree leads out of it.
static void check_applying(hw_span text, GBytes **parts) {
    g_autoptr(hw_patch) patch = hw_patch_parse(text, 1, NULL);
    if (!patch)
        return;
    g_autoptr(hw_files) files = tree_of(parts, "a", parts[CURRENT]);
    hw_files_add(files, "d/b", HW_PROGRAM_MODE, g_bytes_get_size(parts[EDITED]), parts[EDITED]);
    g_ptr_array_unref(hw_patch_apply(patch, files));
    g_autoptr(GPtrArray) list = hw_files_list(files);
    for (guint i = 0; i < list->len; i++) {
        hw_file *file = list->pdata[i];
        g_assert(hw_is_patchable(file->path) && !hw_files_obstruct(files, file->path));
        g_assert(hw_stays_inside((hw_version){file->path, file->mode, hw_file_bytes(files, file)}));
    }
}

// A patch that we write gives back the edit, and is not needed a second time.
static void check_round_trip(GBytes **parts, const char *path, GBytes *before, GBytes *after) {
    g_autoptr(GString) text = g_string_new(NULL);
    hw_format_change(text, (hw_version){path, HW_PLAIN_MODE, before},
                     (hw_version){path, HW_PLAIN_MODE, after});
    if (!text->len)
        return;
    g_autoptr(hw_patch) patch = hw_patch_parse((hw_span){text->str, text->len}, 1, NULL);
    g_assert(patch);
    g_autoptr(hw_files) files = tree_of(parts, path, before);
    for (int round = 0; round < 2; round++) {
        g_autoptr(GPtrArray) steps = hw_patch_apply(patch, files);
        hw_file *file = hw_files_find(files, path);
        g_assert(((hw_step *)steps->pdata[0])->verdict == (round ? HW_NEEDLESS : HW_APPLIED));
        g_assert(after ? file && g_bytes_equal(hw_file_bytes(files, file), after) : !file);
    }
    g_autoptr(hw_files) moved = tree_of(parts, "moved", parts[CURRENT]);
    g_ptr_array_unref(hw_patch_apply(patch, moved));
    g_auto(hw_merged) placed =
        hw_place_hunks(((hw_change *)patch->changes->pdata[0])->hunks, hw_span_of(parts[CURRENT]));
}

// A clean merge loses no line that either side has brought in.
static void check_merge(hw_span base, hw_span current, hw_span edited) {
    g_auto(hw_merged) merged = hw_merge(base, current, edited);
    const hw_span sides[] = {current, edited};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        for (hw_span rest = sides[i]; rest.size;) {
            hw_span line = hw_without_ending(hw_take_line(&rest));
            g_assert(memmem(base.at, base.size, line.at, line.size) ||
                     memmem(merged.text->str, merged.text->len, line.at, line.size));
        }
    g_auto(hw_merged) alone = hw_merge(base, base, edited);
    g_assert(hw_span_equal((hw_span){alone.text->str, alone.text->len}, edited));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hw_span whole = {size ? (const char *)data : "", size}, rest = whole;
    GBytes *parts[PARTS];
    for (int i = 0; i < PARTS; i++) {
        const char *end = memchr(rest.at, '\f', rest.size);
        size_t length = end ? (size_t)(end - rest.at) : rest.size, taken = length + (end != NULL);
        parts[i] = g_bytes_new(rest.at, length);
        rest = (hw_span){rest.at + taken, rest.size - taken};
    }
    g_autofree char *name = g_strndup(whole.at, MIN(hw_span_of(parts[PATCH]).size, 40));
    const char *path = hw_is_patchable(name) ? name : "a";
    check_series(whole);
    check_applying(hw_span_of(parts[PATCH]), parts);
    check_round_trip(parts, path, parts[BASE], parts[EDITED]);
    check_round_trip(parts, path, NULL, parts[EDITED]);
    check_round_trip(parts, path, parts[BASE], NULL);
    check_merge(hw_span_of(parts[BASE]), hw_span_of(parts[CURRENT]), hw_span_of(parts[EDITED]));
    for (int i = 0; i < PARTS; i++)
        g_bytes_unref(parts[i]);
    return 0;
}
