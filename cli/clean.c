#include "cli/commands.h"

#include "base/cache_space.h"
#include "cleaner/removal.h"

#include <getopt.h>

static const char help[] =
    "Usage: hipwright clean DIR... [--dry-run] [--force]\n"
    "       hipwright clean --cache [--dry-run]\n"
    "\n"
    "Removes what hipwright generated in DIR and in the outputs below it, and the folders that\n"
    "this empties. Files ported in place get their originals back. Edited files, and files that\n"
    "hipwright did not write, are kept and named. DIR may be a part of an output.\n"
    "\n"
    "Options:\n"
    "  -n, --dry-run   list what would be done\n"
    "  --force         also remove or restore edited files; others' files always stay\n"
    "  --cache         empty the cache of builds and toolkit roots\n"
    "\n"
    "Example:\n"
    "  hipwright clean hip\n";

static void summarize(hw_log *log, const unsigned *outcomes, bool dry) {
    g_autoptr(GString) text = g_string_new("hipwright: ");
    hw_append_count(text, outcomes[HW_REMOVED], dry ? "file to remove" : "file removed",
                    dry ? "files to remove" : "files removed");
    hw_append_count(text, outcomes[HW_RESTORED], dry ? "original to restore" : "original restored",
                    dry ? "originals to restore" : "originals restored");
    hw_append_count(text, log->errors, "file kept", "files kept");
    if (g_str_has_suffix(text->str, " "))
        g_string_append(text, log->troubles ? "nothing was removed" : "nothing to clean");
    hw_say(log, "%s\n", text->str);
}

static int clean_cache(bool dry, hw_log *log) {
    g_autoptr(GError) error = NULL;
    hw_cache_usage usage;
    if (!hw_cache_empty(dry, &usage, &error))
        return hw_trouble(log, "%s", error->message);
    g_autofree char *removed = g_format_size(usage.removed), *in_use = g_format_size(usage.in_use);
    hw_say(log, "hipwright: %s %s from %s\n", removed, dry ? "to remove" : "removed",
           hw_cache_folder());
    if (usage.in_use)
        hw_note(log, "%s stay, which a running hipwright may need", in_use);
    g_autofree char *stuck = g_format_size(usage.stuck);
    return usage.stuck ? hw_trouble(log, "%s could not be removed; check the permissions", stuck)
                       : HW_EXIT_OK;
}

int hw_clean_command(int argc, char **argv, hw_log *log) {
    enum { FORCE = 256, CACHE };
    static const struct option options[] = {
        {"dry-run", no_argument, NULL, 'n'},
        {"force", no_argument, NULL, FORCE},
        {"cache", no_argument, NULL, CACHE},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    hw_output_options how = {0};
    bool is_cache = false;
    for (int option; (option = getopt_long(argc, argv, ":nh", options, NULL)) != -1;) {
        if (option == 'h')
            return hw_result(log, "%s", help);
        if (option != 'n' && option != FORCE && option != CACHE)
            return hw_bad_option(log, option, argv);
        *(option == 'n' ? &how.dry_run : option == CACHE ? &is_cache : &how.force) = true;
    }
    if (is_cache)
        return optind == argc ? clean_cache(how.dry_run, log)
                              : hw_misuse(log, "give either --cache or folders");
    if (optind == argc)
        return hw_misuse(log, "name the folder to clean");
    hw_outcomes outcomes = hw_clean((const char *const *)argv + optind, how, log);
    summarize(log, outcomes.of, how.dry_run);
    return hw_exit_status(log);
}
