#include "port/maps.h"

#include "cleaner/named_files.h"

static bool add_map(hw_overlay *overlay, const char *path, hw_log *log) {
    g_autofree char *problem = NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = hw_read_named_file(path, HW_MAX_MAP_SIZE, &error);
    if (!text)
        return !hw_trouble(log, "%s", error->message);
    hw_map *map = hw_map_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), &problem);
    return (map && hw_overlay_add(overlay, map, &problem)) ||
           !hw_trouble(log, "%s: %s", path, problem);
}

bool hw_load_overlay(const hw_request *request, hw_log *log, hw_overlay **overlay) {
    *overlay = NULL;
    if (!request->torch_layout && !request->maps->len)
        return true;
    g_autoptr(hw_overlay) loaded = hw_overlay_new(!request->torch_layout ? HW_NO_TORCH
                                                  : request->torch_v2    ? HW_TORCH_V2
                                                                         : HW_TORCH_V1);
    for (guint i = 0; i < request->maps->len; i++)
        if (!add_map(loaded, request->maps->pdata[i], log))
            return false;
    hw_overlay_use(loaded);
    *overlay = g_steal_pointer(&loaded);
    return true;
}

char *hw_header_becomes(const hw_header *header, const char *spelling) {
    hw_map_row row = {(char *)header->cuda, (char *)header->hip, NULL};
    return hw_map_row_apply(&row, spelling);
}
