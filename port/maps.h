// Reads the maps that a request names.
#ifndef HW_PORT_MAPS_H
#define HW_PORT_MAPS_H

#include "base/log.h"
#include "hipify/core/overlay.h"
#include "port/request.h"

// Puts the request's maps and PyTorch's names in use. `*overlay` is NULL if it asks for neither,
// and after a complaint, which returns false.
bool hw_load_overlay(const hw_request *request, hw_log *log, hw_overlay **overlay);

// What a header that the row covers becomes, or NULL for no counterpart. The caller frees it.
char *hw_header_becomes(const hw_header *header, const char *spelling);

#endif
