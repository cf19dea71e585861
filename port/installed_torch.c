#include "port/installed_torch.h"

#include "base/process.h"

// The script spares the seconds that importing torch takes. It imports nothing from the current
// folder, which may hold anyone's code.
char *hw_installed_torch_folder(void) {
    static const char script[] =
        "import sys\n"
        "sys.path = [p for p in sys.path if p]\n"
        "import importlib.util as u\n"
        "print(u.find_spec('torch').submodule_search_locations[0], end='')";
    g_autofree char *folder = NULL;
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, "python3", "-B", "-c", script);
    return hw_process_run(command, (hw_launch){.is_silent = true, .output = &folder}, NULL) == 0
               ? g_steal_pointer(&folder)
               : NULL;
}

hw_torch hw_installed_torch(void) {
    g_autofree char *folder = hw_installed_torch_folder(), *text = NULL;
    g_autofree char *path =
        folder ? g_build_filename(folder, "utils/hipify/version.py", NULL) : NULL;
    if (!path || !g_file_get_contents(path, &text, NULL, NULL))
        return HW_NO_TORCH;
    return g_regex_match_simple("__version__ *= *.[01]\\.", text, G_REGEX_RAW, 0) ? HW_TORCH_V1
                                                                                  : HW_TORCH_V2;
}

hw_torch hw_torch_with_headers_in(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "c10/hip/HIPStream.h", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return HW_NO_TORCH;
    return strstr(text, "namespace c10::cuda") ? HW_TORCH_V2 : HW_TORCH_V1;
}
