// Which generation of names a PyTorch has.
#ifndef HW_PORT_INSTALLED_TORCH_H
#define HW_PORT_INSTALLED_TORCH_H

#include "hipify/core/torch_names.h"

// That of the PyTorch which `python3` would import, or HW_NO_TORCH.
hw_torch hw_installed_torch(void);

// That of the ROCm build of PyTorch whose headers are in `folder`, or HW_NO_TORCH.
hw_torch hw_torch_with_headers_in(const char *folder);

// The folder of the PyTorch that python3 imports, or NULL. The caller frees it.
char *hw_installed_torch_folder(void);

#endif
