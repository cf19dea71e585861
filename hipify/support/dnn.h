// Has MIOpen declare its counterpart of cuDNN's backend API. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_DNN_H
#define HW_SUPPORT_DNN_H
#ifndef MIOPEN_BETA_API
#define MIOPEN_BETA_API 1
#endif
#endif
