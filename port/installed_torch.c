#include "port/installed_torch.h"

#include "base/process.h"

// The script spares the seconds that importing torch takes. It imports nothing from the current
// folder, which may hold anyone's code.
hw_torch hw_installed_torch(void) {
    static const char script[] =
        "import sys\n"
        "sys.path = [p for p in sys.path if p]\n"
        "import importlib.util as u, runpy\n"
        "top = u.find_spec('torch').submodule_search_locations[0]\n"
        "print(runpy.run_path(top + '/utils/hipify/version.py')['__version__'])";
    g_autofree char *version = NULL;
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, "python3", "-B", "-c", script);
    if (hw_process_run(command, (hw_launch){.is_silent = true, .output = &version}, NULL) != 0)
        return HW_NO_TORCH;
    return g_ascii_strtoll(version, NULL, 10) >= 2 ? HW_TORCH_V2 : HW_TORCH_V1;
}

hw_torch hw_torch_with_headers_in(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "c10/hip/HIPStream.h", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return HW_NO_TORCH;
    return strstr(text, "namespace c10::cuda") ? HW_TORCH_V2 : HW_TORCH_V1;
}
