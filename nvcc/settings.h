// What hipwright.json says about the sources of a build.
#ifndef HW_NVCC_SETTINGS_H
#define HW_NVCC_SETTINGS_H

#include "port/request.h"

// Names the project file of a whole build.
#define HW_PROJECT_VARIABLE "HIPWRIGHT_PROJECT"

typedef struct {
    char *path;         // of the project file, or NULL if there is none
    hw_request request; // its options, maps, patches and tops; cuda_arch is 0 unless it sets that
} hw_settings;

// Reads the project file that the variable names, else the nearest above `source`, which may be
// NULL. One whose output holds the source does not count. False after a complaint. Clear
// `settings` in either case.
bool hw_settings_for(hw_settings *settings, const char *source, hw_log *log);
void hw_settings_clear(hw_settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_settings, hw_settings_clear)

// The paths of the project file, its maps and the files of its patch series.
GPtrArray *hw_settings_files(const hw_settings *settings);

#endif
