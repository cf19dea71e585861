/* The one suite that every device runs. */
#pragma once

#include "../../kernels/multi_tensor.h"
#include "../../kernels/rnn.h"
#include "../../runtime_shim/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

HW_API int suite_main(int argc, char **argv);

#ifdef __cplusplus
}
#endif
