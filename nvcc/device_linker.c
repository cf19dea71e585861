// An object from -rdc carries its device code as bitcode, and refers to a binary that the device
// link makes of all such code.
#include "nvcc/linker.h"

#include "base/log.h"
#include "base/process.h"
#include "base/toolchain.h"
#include "emulator/lenient_build.h"

#include <ar.h>
#include <elf.h>

typedef struct {
    const hw_driver *driver;
    GPtrArray *relocatable; // copies of the objects that have such code, or of the emulator's code
    GBytes *linked;         // an object that a device link has made
    bool is_launched;       // some host code refers to the binary
    int status;
} search;

// The contents of the first section whose name starts with `prefix`, or NULL.
static GBytes *find_section(GBytes *object, const char *prefix) {
    size_t size;
    const char *data = g_bytes_get_data(object, &size);
    Elf64_Ehdr header;
    Elf64_Shdr first, names, section;
    if (size < sizeof header || memcmp(data, ELFMAG, SELFMAG) != 0)
        return NULL;
    memcpy(&header, data, sizeof header);
    size_t room = header.e_shoff < size ? (size - header.e_shoff) / sizeof section : 0;
    if (header.e_type != ET_REL || !room)
        return NULL;
    const char *table = data + header.e_shoff;
    memcpy(&first, table, sizeof first);
    size_t count = header.e_shnum ? header.e_shnum : first.sh_size;
    size_t index = header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx;
    if (count > room || index >= count)
        return NULL;
    memcpy(&names, table + index * sizeof section, sizeof section);
    for (size_t i = 0; i < count && names.sh_offset < size; i++) {
        memcpy(&section, table + i * sizeof section, sizeof section);
        size_t name = names.sh_offset + section.sh_name;
        if (name + strlen(prefix) < size && memcmp(data + name, prefix, strlen(prefix)) == 0 &&
            section.sh_offset <= size && section.sh_size <= size - section.sh_offset)
            return g_bytes_new_from_bytes(object, section.sh_offset, section.sh_size);
    }
    return NULL;
}

static bool has_section(GBytes *object, const char *prefix) {
    g_autoptr(GBytes) section = find_section(object, prefix);
    return section != NULL;
}

static void keep_copy(search *s, GBytes *contents, const char *name) {
    char *copy = hw_driver_scratch(s->driver, name);
    g_ptr_array_add(s->relocatable, copy);
    if (s->status == HW_EXIT_OK)
        s->status = hw_driver_write(s->driver, copy, g_bytes_get_data(contents, NULL),
                                    g_bytes_get_size(contents));
}

static void search_object(search *s, GBytes *object) {
    g_autoptr(GBytes) emulated = find_section(object, HW_DEVICE_CODE_SECTION);
    bool is_linked =
        has_section(object, HW_DEVICE_LINK_SECTION) ||
        (has_section(object, ".hip_fatbin") && !has_section(object, ".hipFatBinSegment"));
    s->is_launched |= has_section(object, ".hipFatBinSegment");
    if (emulated)
        keep_copy(s, emulated, "relocatable.bc");
    else if (has_section(object, "__CLANG_OFFLOAD_BUNDLE__") ||
             has_section(object, ".llvm.offloading"))
        keep_copy(s, object, "relocatable.o");
    else if (is_linked && !s->linked)
        s->linked = g_bytes_ref(object);
}

// Members may share a name, so `ar x` would lose some.
static void search_archive(search *s, GBytes *archive) {
    size_t size;
    const char *data = g_bytes_get_data(archive, &size);
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(data + at);
        g_autofree char *digits = g_strndup(header->ar_size, sizeof header->ar_size);
        size_t length = g_ascii_strtoull(digits, NULL, 10);
        at += sizeof *header;
        if (length > size - at)
            return;
        g_autoptr(GBytes) member = g_bytes_new_from_bytes(archive, at, length);
        search_object(s, member);
        at += length + length % 2;
    }
}

// False if there is no such file. What is wrong with it is for the linker to say.
static bool search_file(search *s, GHashTable *seen, const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file || !g_hash_table_add(seen, g_canonicalize_filename(path, NULL)))
        return file != NULL;
    g_autoptr(GBytes) contents = g_mapped_file_get_bytes(file);
    if (g_bytes_get_size(contents) >= SARMAG &&
        memcmp(g_bytes_get_data(contents, NULL), ARMAG, SARMAG) == 0)
        search_archive(s, contents);
    else
        search_object(s, contents);
    return true;
}

static void search_library(search *s, GHashTable *seen, const char *name) {
    HW_EACH_TEXT (flag, s->driver->plan->link_inputs) {
        if (!g_str_has_prefix(*flag, "-L"))
            continue;
        g_autofree char *shared = g_strdup_printf("%s/lib%s.so", *flag + 2, name);
        g_autofree char *archive = name[0] == ':' ? g_build_filename(*flag + 2, name + 1, NULL)
                                                  : g_strdup_printf("%s/lib%s.a", *flag + 2, name);
        if (g_file_test(shared, G_FILE_TEST_EXISTS) || search_file(s, seen, archive))
            return;
    }
}

static void search_inputs(search *s, const GPtrArray *objects) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    HW_EACH_TEXT (object, objects)
        search_file(s, seen, *object);
    HW_EACH_TEXT (input, s->driver->plan->link_inputs)
        if (g_str_has_prefix(*input, "-l"))
            search_library(s, seen, *input + 2);
        else if (**input != '-')
            search_file(s, seen, *input);
}

// Where several LLVMs are installed, clang takes the default lld, which may be too old to read its
// bitcode.
static void add_clangs_own_tools(const hw_driver *driver, GPtrArray *flags) {
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, hw_rocm_for_programs()->hipcc, "-print-resource-dir");
    hw_add_printf(command, "--offload-arch=%s", (char *)hw_driver_gpus(driver)->pdata[0]);
    g_autofree char *resources = NULL;
    if (hw_process_run(command, (hw_launch){.is_silent = true, .output = &resources}, NULL) < 0)
        return;
    g_autofree char *folder = g_strconcat(g_strchomp(resources), "/../../../bin", NULL);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        hw_add_printf(flags, "-B%s", folder);
}

// As clang writes it, the object would make the program's stack executable.
static int write_linked(const hw_driver *driver, GBytes *linked, const char *output) {
    g_autofree char *path = hw_driver_scratch(driver, "linked.o");
    g_autoptr(GPtrArray) command = hw_driver_host_compiler(driver);
    hw_add(command, "-r", "-nostdlib", "-Wl,-z,noexecstack", path, "-o", output);
    int status =
        hw_driver_write(driver, path, g_bytes_get_data(linked, NULL), g_bytes_get_size(linked));
    return status == HW_EXIT_OK ? hw_driver_run(driver, command, false) : status;
}

// hipcc makes the binary's object only together with the host's objects, in an archive.
static int link_with_hipcc(const hw_driver *driver, const GPtrArray *objects, const char *output) {
    g_autofree char *archive = hw_driver_scratch(driver, "all.a");
    g_autoptr(GPtrArray) seen = hw_texts_new();
    g_autoptr(GPtrArray) passed = hw_texts_new();
    hw_add(seen, "-fgpu-rdc", "--hip-link");
    hw_add(passed, "--emit-static-lib", "-Wno-unused-command-line-argument", "-o", archive);
    hw_add_all(passed, objects);
    if (hw_rocm_for_programs()->hipcc)
        add_clangs_own_tools(driver, passed);
    int status = hw_driver_hipcc(driver, seen, passed, false);
    if (status != HW_EXIT_OK || driver->plan->is_dry_run)
        return status;
    g_autoptr(GPtrArray) others = hw_texts_new();
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    search result = {.driver = driver, .relocatable = others};
    search_file(&result, files, archive);
    g_autoptr(GBytes) linked = result.linked;
    return linked ? write_linked(driver, linked, output)
                  : hw_trouble(driver->log,
                               "hipcc --emit-static-lib gave no object with the device code");
}

static int link_for_emulator(const hw_driver *driver, const GPtrArray *pieces, const char *output) {
    hw_driver_show(driver, "-- join for the emulator", pieces);
    if (driver->plan->is_dry_run)
        return HW_EXIT_OK;
    g_auto(hw_program) program;
    hw_program_init(&program, driver->target.device);
    program.product = HW_OBJECT;
    program.observed = driver->target.is_compared;
    g_autoptr(GError) error = NULL;
    g_autofree char *object = hw_emulator_link_device(&program, pieces, &error);
    return object ? hw_driver_deliver(driver, output, object)
                  : hw_build_failure(&program, error, driver->log);
}

static int write_empty_object(const hw_driver *driver, const char *output) {
    g_autoptr(GPtrArray) command = hw_driver_host_compiler(driver);
    hw_add(command, "-c", "-x", "c", "/dev/null", "-o", output);
    return hw_driver_run(driver, command, false);
}

int hw_link_device_code(const hw_driver *driver, const GPtrArray *objects, const char *output,
                        bool is_implied) {
    g_autoptr(GPtrArray) relocatable = hw_texts_new();
    search s = {.driver = driver, .relocatable = relocatable};
    search_inputs(&s, objects);
    g_autoptr(GBytes) linked = s.linked;
    if (s.status != HW_EXIT_OK || (is_implied && (linked || !relocatable->len)))
        return s.status;
    if (!relocatable->len || (!driver->target.is_emulated && !s.is_launched))
        return write_empty_object(driver, output);
    return (driver->target.is_emulated ? link_for_emulator : link_with_hipcc)(driver, relocatable,
                                                                              output);
}
