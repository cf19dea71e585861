// The translator. It turns text into text and findings, and touches no file:
//
//     tree = hw_tree_new(&options);
//     hw_tree_add(tree, ...) for each file;
//     hw_tree_scan(tree);
//     resolve each source's includes, adding and scanning the headers found that way;
//     hw_tree_port(tree);
//     read each source's port, support and findings.
//
// Results do not depend on the number of threads.
#ifndef HW_HIPIFY_HIPIFY_H
#define HW_HIPIFY_HIPIFY_H

#include "hipify/core/output.h"
#include "hipify/core/source.h"

typedef struct hw_tree hw_tree;

hw_tree *hw_tree_new(const hw_options *options);
void hw_tree_free(hw_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_tree, hw_tree_free)

// Takes `text`, which must be followed by a NUL. The tree owns the result. A file larger than
// HW_MAX_SOURCE_SIZE is only refused, so its text may be left empty.
hw_source *hw_tree_add(hw_tree *tree, const char *name, char *text, size_t size);

// The same for a text that no map may change.
hw_source *hw_tree_keep(hw_tree *tree, const char *name, char *text, size_t size);

// Tokenizes the sources added since the last call, and lists their includes.
void hw_tree_scan(hw_tree *tree);

// Ports every source. Call it once.
void hw_tree_port(hw_tree *tree);

// A tree for some sources of `whole`, which goes on owning them and those added to the part. No
// include may lead into or out of a part. Different threads may scan and port different parts, but
// only one at a time may add to any.
hw_tree *hw_tree_part(hw_tree *whole, const GPtrArray *sources, int jobs);

bool hw_tree_has(const hw_tree *tree, const hw_source *source);

#endif
