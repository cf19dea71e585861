/* The one suite that every device runs. It ends with a line of counts. */
#include "case.h"

#include <getopt.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: kernel-suite [OPTION]... CASE-FILE...\n"
    "  --backend NAME  test this back end's first device; the default is cpu\n"
    "  --load PLUGIN   load it first\n"
    "  --label TEXT    begin the closing line with this\n"
    "  --only PREFIX   run only the tests whose names begin so\n"
    "  --no-large WHY  skip the tests that take gigabytes\n"
    "  --no-guards     end each allocation at its tensor's last element\n"
    "  --verbose       name the tests that pass or are skipped too\n";

static struct {
    const char *backend, *label, *only, *no_large;
    bool no_guards, verbose;
} options;

typedef enum { PASSED, FAILED, SKIPPED } verdict;
static int counts[3];
static jmp_buf test_end;
static char reason[1200];

static _Noreturn void end_test(verdict result, const char *format, va_list arguments) {
    vsnprintf(reason, sizeof reason, format, arguments);
    longjmp(test_end, result);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end_test(FAILED, format, arguments);
}

void skip(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end_test(SKIPPED, format, arguments);
}

void check_refused(hw_status got, hw_status wanted, const char *words, const char *call) {
    if (got != wanted || !strstr(hw_last_error(), words))
        fail("%s gave %d, \"%s\", not %d, \"%s\"", call, got, hw_last_error(), wanted, words);
}

void need_memory(const bench *on, uint64_t bytes) {
    if (bytes > on->properties.total_memory / 2)
        skip("needs a device with %.0f GB", 2e-9 * (double)bytes);
}

typedef struct resource {
    struct resource *next;
    hw_context context;
    void *memory;
    hw_stream *stream;
    hw_event *event;
} resource;

static resource *resources;

static resource *new_resource(hw_context context) {
    resource *made = malloc(sizeof *made);
    CHECK(made);
    *made = (resource){.next = resources, .context = context};
    return resources = made;
}

void *test_alloc(hw_context context, size_t bytes) {
    resource *made = new_resource(context);
    MUST(hw_alloc(context, bytes, &made->memory));
    return made->memory;
}

void *test_upload(hw_context context, const void *data, size_t bytes) {
    void *memory = test_alloc(context, bytes);
    MUST(hw_copy(NULL, context, memory, host, data, bytes));
    return memory;
}

hw_stream *test_stream(hw_context context, uint32_t flags) {
    resource *made = new_resource(context);
    MUST(hw_stream_create(context, flags, &made->stream));
    return made->stream;
}

hw_event *test_event(hw_context context) {
    resource *made = new_resource(context);
    MUST(hw_event_create(context, &made->event));
    return made->event;
}

static bool release_resources(const bench *on) {
    bool fine = hw_stream_synchronize(on->stream) == HW_OK;
    for (const resource *r = resources; r; r = r->next)
        fine &= hw_stream_destroy(r->stream) == HW_OK;
    while (resources) {
        resource *r = resources;
        fine &= hw_event_destroy(r->event) == HW_OK && hw_free(r->context, r->memory) == HW_OK;
        resources = r->next;
        free(r);
    }
    return fine;
}

static bool begins(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static verdict attempt(const bench *on, const named_test *test, const test_case *recorded) {
    switch (setjmp(test_end)) {
    case FAILED:
        return FAILED;
    case SKIPPED:
        return SKIPPED;
    default:
        break;
    }
    if (options.no_large && begins(test->name, "large/"))
        skip("%s", options.no_large);
    if (recorded)
        run_case(on, recorded);
    else
        test->run(on);
    return PASSED;
}

static void run_test(const bench *on, const named_test *test, const test_case *recorded) {
    if (options.only && !begins(test->name, options.only))
        return;
    *reason = '\0';
    verdict result = attempt(on, test, recorded);
    if (!release_resources(on) && result != FAILED) {
        snprintf(reason, sizeof reason, "releasing its resources: %s", hw_last_error());
        result = FAILED;
    }
    counts[result]++;
    if (result == FAILED || options.verbose)
        printf("%s %s%s%s\n", (const char *[]){"PASS", "FAIL", "SKIP"}[result], test->name,
               *reason ? ": " : "", reason);
    fflush(stdout);
}

static hw_status open_bench(bench *on) {
    int32_t count = 0;
    hw_backend_info info = {.size = sizeof info, .name = ""};
    HW_TRY(hw_backend_count(&count));
    for (int32_t i = 0; i < count && strcmp(info.name, options.backend) != 0; i++)
        HW_TRY(hw_backend_describe(i, &info));
    if (strcmp(info.name, options.backend) != 0)
        return hw_fail(HW_ERROR_NO_DEVICE, "no such back end is loaded");
    if (info.devices == 0)
        return hw_fail(HW_ERROR_NO_DEVICE, "%s", info.problem);
    *on =
        (bench){info.first, .properties.size = sizeof on->properties, .guards = !options.no_guards};
    HW_TRY(hw_device_properties(on->context, &on->properties));
    if (options.verbose)
        printf("%s, with warps of %d\n", on->properties.name, on->properties.warp_size);
    return hw_stream_create(on->context, 0, &on->stream);
}

static hw_status read_options(int argc, char **argv) {
    static const struct option known[] = {
        {"backend", required_argument, NULL, 'b'},  {"load", required_argument, NULL, 'p'},
        {"label", required_argument, NULL, 'l'},    {"only", required_argument, NULL, 'o'},
        {"no-large", required_argument, NULL, 'n'}, {"no-guards", no_argument, NULL, 'g'},
        {"verbose", no_argument, NULL, 'v'},        {0},
    };
    options.backend = "cpu";
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        HW_REQUIRE(letter != '?', "wrong usage\n%s", usage);
        HW_TRY(letter == 'p' ? hw_backend_load(optarg) : HW_OK);
        options.backend = letter == 'b' ? optarg : options.backend;
        options.label = letter == 'l' ? optarg : options.label;
        options.only = letter == 'o' ? optarg : options.only;
        options.no_large = letter == 'n' ? optarg : options.no_large;
        options.no_guards |= letter == 'g';
        options.verbose |= letter == 'v';
    }
    HW_REQUIRE(optind < argc, "no case file\n%s", usage);
    return HW_OK;
}

static hw_status run_file(const bench *on, const char *path) {
    case_file file;
    const hw_status status = case_file_read(&file, path);
    for (size_t i = 0; status == HW_OK && i < file.case_count; i++)
        run_test(on, &(named_test){.name = file.cases[i].name}, &file.cases[i]);
    case_file_free(&file);
    return status;
}

static hw_status run_everything(int argc, char **argv) {
    bench on = {0};
    HW_TRY(read_options(argc, argv));
    HW_TRY(register_cpu_functor());
    HW_TRY(open_bench(&on));
    const named_test *const groups[] = {shim_tests, argument_tests, cholesky_tests};
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        for (const named_test *test = groups[i]; test->name; test++)
            run_test(&on, test, NULL);
    for (int i = optind; i < argc; i++)
        HW_TRY(run_file(&on, argv[i]));
    return hw_stream_destroy(on.stream);
}

int main(int argc, char **argv) {
    const hw_status status = run_everything(argc, argv);
    const char *label = options.label ? options.label : options.backend;
    if (status != HW_OK) {
        fprintf(stderr, "%s: %s\n", label, hw_last_error());
        return 2;
    }
    printf("%s: %d passed, %d failed, %d skipped\n", label, counts[PASSED], counts[FAILED],
           counts[SKIPPED]);
    return counts[FAILED] > 0 || counts[PASSED] == 0;
}
