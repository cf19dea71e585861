// NVRTC. Each program is ported and compiled by hipwright, which must be installed where this runs.
// It is a process of its own, since its LLVM would clash with ROCm's. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_RTC_H
#define HW_SUPPORT_RTC_H
#ifndef HW_RTC_TYPES
#include <hip/hiprtc.h>
typedef hiprtcResult hw_rtc_result;
typedef hiprtcProgram hw_rtc_handle;
#endif
#if __has_include(<hipwright_program.h>)
#include <hipwright_program.h>
#else
#define HW_PROGRAM "hipwright"
#endif
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#ifdef __cplusplus
extern "C" {
#endif
extern char **environ;
// The emulator has a command of its own.
const char *const *hw_emu_rtc_command(void) __attribute__((weak));
#ifdef __cplusplus
}
#endif

// Both vendors number their results so.
enum {
    HW_RTC_DONE,
    HW_RTC_BAD_INPUT = 3,
    HW_RTC_BAD_PROGRAM,
    HW_RTC_BAD_OPTION,
    HW_RTC_NOT_COMPILED,
    HW_RTC_TOO_LATE = 8,
    HW_RTC_TOO_EARLY,
    HW_RTC_UNKNOWN_NAME,
    HW_RTC_BROKEN
};

typedef struct hw_rtc_text {
    char *bytes; // with a NUL after them
    size_t size;
} hw_rtc_text;

// A request is texts that each begin with a letter and end with a NUL: F and T for a file's name
// and text, the source first; N for a name expression; O for an option. The answer has each
// expression and its lowered name, an empty text, and then the code as `cc -ptx` writes it.
typedef struct hw_rtc_program {
    hw_rtc_text request, answer, log;
    const char *code;
} hw_rtc_program;

static inline void hw_rtc_add(hw_rtc_text *text, char letter, const char *more) {
    size_t size = strlen(more) + 2;
    if (!(text->bytes = (char *)realloc(text->bytes, text->size + size)))
        abort();
    text->bytes[text->size] = letter;
    memcpy(text->bytes + text->size + 1, more, size - 1);
    text->size += size;
}

static inline void hw_rtc_take(hw_rtc_text *text, FILE *file) {
    fseek(file, 0, SEEK_END);
    text->size = (size_t)ftell(file);
    rewind(file);
    if (!(text->bytes = (char *)realloc(text->bytes, text->size + 1)))
        abort();
    text->bytes[text->size = fread(text->bytes, 1, text->size, file)] = 0;
}

static inline hw_rtc_result hw_rtc_create(hw_rtc_handle *handle, const char *source,
                                          const char *name, int count, const char *const *headers,
                                          const char *const *names) {
    hw_rtc_program *program;
    int i;
    if (!handle || !source || count < 0 || (count && (!headers || !names)))
        return (hw_rtc_result)(handle ? HW_RTC_BAD_INPUT : HW_RTC_BAD_PROGRAM);
    if (!(program = (hw_rtc_program *)calloc(1, sizeof *program)))
        abort();
    for (i = -1; i < count; i++) {
        hw_rtc_add(&program->request, 'F', i >= 0 ? names[i] : name ? name : "");
        hw_rtc_add(&program->request, 'T', i >= 0 ? headers[i] : source);
    }
    *handle = (hw_rtc_handle)program;
    return (hw_rtc_result)HW_RTC_DONE;
}

static inline hw_rtc_result hw_rtc_destroy(hw_rtc_handle *handle) {
    hw_rtc_program *program = handle ? (hw_rtc_program *)*handle : NULL;
    if (!program)
        return (hw_rtc_result)HW_RTC_BAD_PROGRAM;
    free(program->request.bytes), free(program->answer.bytes), free(program->log.bytes);
    free(program);
    *handle = NULL;
    return (hw_rtc_result)HW_RTC_DONE;
}

static inline hw_rtc_result hw_rtc_add_name(hw_rtc_handle handle, const char *expression) {
    hw_rtc_program *program = (hw_rtc_program *)handle;
    if (!program || !expression || program->code)
        return (hw_rtc_result)(!program        ? HW_RTC_BAD_PROGRAM
                               : program->code ? HW_RTC_TOO_LATE
                                               : HW_RTC_BAD_INPUT);
    hw_rtc_add(&program->request, 'N', expression);
    return (hw_rtc_result)HW_RTC_DONE;
}

// The files become its standard streams. It exits with one of the results above.
static inline int hw_rtc_run(FILE *const *files) {
    const char *named = getenv("HIPWRIGHT_PROGRAM");
    const char *usual[] = {named && *named ? named : HW_PROGRAM, "--compile-at-run-time", NULL};
    const char *const *command = hw_emu_rtc_command ? hw_emu_rtc_command() : usual;
    posix_spawn_file_actions_t actions;
    pid_t child;
    int i, status = -1, error;
    posix_spawn_file_actions_init(&actions);
    for (i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, fileno(files[i]), i);
    error = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fprintf(files[2],
                "error: cannot run %s, which ports kernels that are compiled at run time: %s\n",
                command[0], strerror(error));
    while (!error && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    status = !error && WIFEXITED(status) ? WEXITSTATUS(status) : HW_RTC_BROKEN;
    return status == HW_RTC_DONE || status == HW_RTC_BAD_OPTION || status == HW_RTC_NOT_COMPILED
               ? status
               : HW_RTC_BROKEN;
}

static inline hw_rtc_result hw_rtc_compile(hw_rtc_handle handle, int count,
                                           const char *const *options) {
    hw_rtc_program *program = (hw_rtc_program *)handle;
    FILE *files[3];
    int i, status = HW_RTC_BROKEN;
    if (!program || count < 0 || (count && !options))
        return (hw_rtc_result)(program ? HW_RTC_BAD_INPUT : HW_RTC_BAD_PROGRAM);
    for (i = 0; i < 3; i++)
        files[i] = tmpfile();
    if (files[0] && files[1] && files[2]) {
        fwrite(program->request.bytes, 1, program->request.size, files[0]);
        for (i = 0; i < count; i++)
            fprintf(files[0], "O%s%c", options[i], 0);
        status = fseek(files[0], 0, SEEK_SET) ? HW_RTC_BROKEN : hw_rtc_run(files);
        hw_rtc_take(&program->answer, files[1]);
        hw_rtc_take(&program->log, files[2]);
    }
    for (i = 0; i < 3; i++)
        if (files[i])
            fclose(files[i]);
    program->code = status ? NULL : program->answer.bytes;
    while (program->code && *program->code)
        program->code += strlen(program->code) + 1;
    if (program->code)
        program->code++;
    return (hw_rtc_result)status;
}

static inline hw_rtc_result hw_rtc_lowered_name(hw_rtc_handle handle, const char *expression,
                                                const char **lowered) {
    const hw_rtc_program *program = (const hw_rtc_program *)handle;
    const char *at;
    if (!program || !expression || !lowered)
        return (hw_rtc_result)(program ? HW_RTC_BAD_INPUT : HW_RTC_BAD_PROGRAM);
    for (at = program->code ? program->answer.bytes : ""; *at;) {
        const char *name = at + strlen(at) + 1;
        if (strcmp(at, expression) == 0)
            return *lowered = name, (hw_rtc_result)HW_RTC_DONE;
        at = name + strlen(name) + 1;
    }
    return (hw_rtc_result)(program->code ? HW_RTC_UNKNOWN_NAME : HW_RTC_TOO_EARLY);
}

static inline hw_rtc_result hw_rtc_give(hw_rtc_handle handle, int is_log, size_t *size,
                                        char *copy) {
    const hw_rtc_program *program = (const hw_rtc_program *)handle;
    const char *text = !program ? NULL : is_log ? program->log.bytes : program->code;
    if (!program || (!size && !copy))
        return (hw_rtc_result)(program ? HW_RTC_BAD_INPUT : HW_RTC_BAD_PROGRAM);
    text = text ? text : "";
    if (size)
        *size = strlen(text) + 1;
    else
        memcpy(copy, text, strlen(text) + 1);
    return (hw_rtc_result)HW_RTC_DONE;
}

// clang-format off
static inline hw_rtc_result hw_rtc_code_size(hw_rtc_handle handle, size_t *size) { return hw_rtc_give(handle, 0, size, NULL); }
static inline hw_rtc_result hw_rtc_code(hw_rtc_handle handle, char *code) { return hw_rtc_give(handle, 0, NULL, code); }
static inline hw_rtc_result hw_rtc_log_size(hw_rtc_handle handle, size_t *size) { return hw_rtc_give(handle, 1, size, NULL); }
static inline hw_rtc_result hw_rtc_log(hw_rtc_handle handle, char *log) { return hw_rtc_give(handle, 1, NULL, log); }
static inline hw_rtc_result hw_rtc_version(int *major, int *minor) { return (hw_rtc_result)(major && minor ? (*major = 13, *minor = 0, HW_RTC_DONE) : HW_RTC_BAD_INPUT); }
static inline hw_rtc_result hw_rtc_arch_count(int *count) { return (hw_rtc_result)(count ? (*count = 5, HW_RTC_DONE) : HW_RTC_BAD_INPUT); }
// clang-format on

static inline hw_rtc_result hw_rtc_archs(int *archs) {
    static const int all[] = {75, 80, 86, 87, 89};
    return (hw_rtc_result)(archs && memcpy(archs, all, sizeof all) ? HW_RTC_DONE
                                                                   : HW_RTC_BAD_INPUT);
}

static inline const char *hw_rtc_error_string(hw_rtc_result result) {
    static const char *const names[] = {"NVRTC_SUCCESS",
                                        "NVRTC_ERROR_OUT_OF_MEMORY",
                                        "NVRTC_ERROR_PROGRAM_CREATION_FAILURE",
                                        "NVRTC_ERROR_INVALID_INPUT",
                                        "NVRTC_ERROR_INVALID_PROGRAM",
                                        "NVRTC_ERROR_INVALID_OPTION",
                                        "NVRTC_ERROR_COMPILATION",
                                        "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE",
                                        "NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
                                        "NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
                                        "NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
                                        "NVRTC_ERROR_INTERNAL_ERROR"};
    return (unsigned)result <= HW_RTC_BROKEN ? names[result] : "NVRTC_ERROR unknown";
}

#endif
