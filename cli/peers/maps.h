// Reads the maps that a request names.
#ifndef HW_CLI_PEERS_MAPS_H
#define HW_CLI_PEERS_MAPS_H

#include "cli/console.h"
#include "cli/request.h"
#include "hipify/overlay.h"

// Puts the request's maps and PyTorch's names in use. `*overlay` is NULL if it asks for neither,
// and after a complaint, which returns false.
bool hw_load_overlay(const hw_request *request, hw_tally *tally, hw_overlay **overlay);

// What a header that the row covers becomes, or NULL for no counterpart. The caller frees it.
char *hw_header_becomes(const hw_header *header, const char *spelling);

#endif
