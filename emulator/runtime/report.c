// Says what went wrong on the device, and where.
#include "emulator/runtime/runtime.h"
#include "hipify/dialect/original.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *hw_describe_region(const hw_region *region) {
    if (region->name) {
        g_autofree char *name = hw_readable_name(region->name);
        const char *last = g_strrstr(name, "::") ? g_strrstr(name, "::") + 2 : name;
        last += g_str_has_prefix(last, HW_ROOM_PREFIX) ? strlen(HW_ROOM_PREFIX) : 0;
        return g_strdup_printf("the %s variable '%s'",
                               region->kind == HW_MEMORY_SHARED ? "shared" : "device", last);
    }
    switch (region->kind) {
    case HW_MEMORY_SHARED:
        return g_strdup("dynamic shared memory");
    case HW_MEMORY_STACK:
        return g_strdup("local memory");
    case HW_MEMORY_INTERNAL:
        return g_strdup("the kernel's arguments");
    default:
        return g_strdup_printf("allocation %" G_GUINT64_FORMAT, region->serial);
    }
}

char *hw_describe_thread(const uint32_t block[3], const uint32_t thread[3]) {
    return g_strdup_printf("block (%u,%u,%u), thread (%u,%u,%u)", block[0], block[1], block[2],
                           thread[0], thread[1], thread[2]);
}

static char *located(const hw_site *site, const hw_lane *lane, const char *text) {
    GString *message = g_string_new(NULL);
    if (site)
        g_string_printf(message, "%s:%u: error: %s", site->file, site->line, text);
    else
        g_string_printf(message, "hipwright: error: %s", text);
    if (lane) {
        g_autofree char *kernel = hw_readable_name(hw_block_of(lane)->launch->kernel->name);
        g_autofree char *thread = hw_describe_thread(lane->block->index, lane->index);
        g_string_append_printf(message, "\n  in kernel %s, %s", kernel, thread);
    }
    return g_string_free(message, false);
}

// pytest holds back standard error in a file with no name, which is lost when the process ends
// here. Python has left the number and the inode of a copy from before that.
static int lasting_error_stream(void) {
    struct stat now, before;
    char *inode;
    int copy = (int)strtol(getenv("HIPWRIGHT_FIRST_STDERR") ?: "-1", &inode, 10);
    return hw_channel() < 0 && fstat(STDERR_FILENO, &now) == 0 && S_ISREG(now.st_mode) &&
                   !now.st_nlink && fstat(copy, &before) == 0 &&
                   before.st_ino == strtoull(inode, NULL, 10)
               ? copy
               : STDERR_FILENO;
}

void hw_fail(int status, const hw_site *site, const hw_lane *lane, const char *format, ...) {
    static GMutex only_the_first;
    if (hw_is_trial)
        _exit(status);
    g_mutex_lock(&only_the_first);
    va_list arguments;
    va_start(arguments, format);
    char *message = located(site, lane, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    fflush(stdout);
    dprintf(lasting_error_stream(), "%s\n", message);
    hw_checkpoint_stop(message);
    _exit(status);
}

void hw_emu_unmodelled(const hw_site *site, const char *what) {
    hw_fail(HW_STATUS_UNMODELLED, site, hw_emu_self, "%s is not modelled", what);
}

void hw_emu_stop_unmodelled(const char *what) {
    hw_fail(HW_STATUS_UNMODELLED, NULL, NULL, "%s is not modelled", what);
}

static char *describe_place(const char *address, const hw_region *near) {
    if (!near && (uintptr_t)address < HW_GRANULE)
        return g_strdup_printf("at address %#zx, through a null pointer", (size_t)address);
    if (!near)
        return g_strdup_printf("at %p, which is not device memory", address);
    g_autofree char *name = hw_describe_region(near);
    return g_strdup_printf("at byte %td of %s, which %s %zu bytes", address - near->base, name,
                           near->freed ? "has been freed and had" : "has", near->size);
}

void hw_emu_check_access(const hw_site *site, const void *address, uint64_t size,
                         const void *base) {
    const hw_region *holder = hw_region_holding(address, size);
    const hw_region *named = site->kind & HW_ACCESS_NAMED ? hw_region_holding(base, 1) : NULL;
    bool is_inside = holder && (!named || named == holder);
    if (!size || (is_inside && !((uintptr_t)address & (site->order - 1))))
        return;
    hw_fail(HW_STATUS_FAULT, site, hw_emu_self, "%s %s of %" G_GUINT64_FORMAT " bytes %s",
            is_inside ? "misaligned" : "out-of-bounds",
            site->kind & HW_ACCESS_WRITE ? "write" : "read", size,
            describe_place(address, named ? named : hw_region_near(address)));
}

// HIP ends the process; CUDA ends the kernel, and every later call fails.
void hw_emu_trap(const hw_site *site) {
    if (hw_current->module->lockstep || hw_is_trial)
        hw_fail(128 + SIGABRT, site, hw_emu_self, "the kernel trapped");
    g_autofree char *message = located(site, hw_emu_self, "the kernel trapped");
    fprintf(stderr, "%s\n", message);
    hw_abandon(HW_LAUNCH_FAILURE);
}

void hw_emu_assertion_failed(const char *condition, const char *file, uint32_t line,
                             const char *function) {
    if (hw_is_trial)
        _exit(HW_STATUS_FAULT);
    const uint32_t *block = hw_emu_self->block->index, *thread = hw_emu_self->index;
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            file, line, function, block[0], block[1], block[2], thread[0], thread[1], thread[2],
            condition);
    hw_abandon(HW_ASSERTION_FAILED);
}

static struct sigaction earlier[NSIG];

// The process is about to end, so this takes the risk of calls that a handler should not make.
static void on_signal(int number, siginfo_t *facts, void *context G_GNUC_UNUSED) {
    const hw_running *launch = hw_current ?: hw_latest;
    if (number == SIGSEGV && facts->si_code == SEGV_PKUERR)
        hw_fail(HW_STATUS_FAULT, NULL, NULL, "the host's code touches device memory, %s",
                describe_place(facts->si_addr, hw_region_near(facts->si_addr)));
    const hw_lane *lane = hw_emu_self && hw_emu_self->block ? hw_emu_self : NULL;
    if (number == SIGXCPU && launch)
        hw_fail(HW_STATUS_TIMEOUT, launch->kernel->site, lane, "time ran out while kernel %s ran",
                hw_readable_name(launch->kernel->name));
    if (lane && launch)
        hw_fail(HW_STATUS_FAULT, launch->kernel->site, lane,
                "the kernel crashed (%s): it may have overrun a local array or its stack, written "
                "to a constant, or called through a bad pointer",
                g_strsignal(number));
    hw_release_output();
    sigaction(number, &earlier[number], NULL);
    raise(number);
}

void hw_catch_crashes(void) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGXCPU};
    static __thread bool has_stack;
    static gsize installed;
    if (!has_stack) {
        stack_t stack;
        sigaltstack(NULL, &stack);
        if (stack.ss_flags & SS_DISABLE)
            sigaltstack(&(stack_t){.ss_sp = hw_map(256 << 10), .ss_size = 256 << 10}, NULL);
        has_stack = true;
    }
    if (g_once_init_enter(&installed)) {
        struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_ONSTACK | SA_SIGINFO};
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
            sigaction(numbers[i], &action, &earlier[numbers[i]]);
        g_once_init_leave(&installed, 1);
    }
}
