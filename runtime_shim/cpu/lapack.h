/* The system's LAPACK, loaded on first use: entries of the cpu back end's table. */
#pragma once

#include "../backend.h"

hw_status lapack_open(void *stream, void **handle);
hw_status lapack_cholesky(hw_stream *stream, void *handle, const hw_cholesky_args *args,
                          bool inverts);
