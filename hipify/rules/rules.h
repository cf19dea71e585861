// The rules. Each reads one file's tokens and yields edits, findings and the support headers that
// the edits need. Only those that are given all sources change more than one.
#ifndef HW_HIPIFY_RULES_RULES_H
#define HW_HIPIFY_RULES_RULES_H

#include "hipify/core/declarations.h"
#include "hipify/core/edits.h"
#include "hipify/core/scopes.h"
#include "hipify/core/syntax.h"
#include "hipify/dialect/dialect.h"

// While scanning: notes the libraries that a file has without including them, and other facts.
void hw_note_libraries(hw_source *source);
// Toolkit headers, moved local headers, and the header that nvcc includes by itself.
void hw_port_includes(hw_source *source);

// After all rules: a port that is translated again keeps the support that it has.
void hw_drop_present_support(hw_source *source);

// After linking: notes whether the file has HIP code that depends on the wavefront's width.
void hw_note_native_width(hw_source *source);
// Where such code is behind a switch of the program's, stops only a build that turns it on.
void hw_stop_switched_widths(hw_source *source);
// The warp size and compute capability, in a unit that has properties which the port did not fill
// in.
void hw_port_properties(hw_source *source);
// With --warp native the warp functions, and without it any mix of widths.
void hw_port_warps(hw_source *source);
// With --warp native: warns of the numbers in a function that may stand for a warp's width.
void hw_report_numbers(hw_source *source, const hw_token *body);

// After linking: notes whether a carry flag is read that its function may not have set.
void hw_note_carries(hw_source *source);
// Inline PTX.
void hw_port_assembly(hw_source *source);

// While scanning: lists the file's other names for vector types.
void hw_find_vector_aliases(hw_source *source);
// While scanning: lists the prototypes of its operators.
void hw_find_operators(hw_source *source);
// The program's operators on types for which HIP has its own.
void hw_port_operators(hw_source *source);
// Marks the function with these parameters as winning a tie. False if it has the mark already, or
// is not plainly being declared.
bool hw_prefer(hw_source *source, const hw_token *parameters);
// While scanning: notes an atomic function of the program's that would lose to HIP's.
void hw_note_own_atomics(hw_source *source);
// Overloads that only one of CUDA, HIP and the program has.
void hw_port_overloads(hw_source *source);

// Whether the token declares a function in the global namespace.
bool hw_declares_global_function(const hw_token *token);

// While scanning: notes whether a function is overloaded on both CUresult and cudaError_t.
void hw_note_status_overloads(hw_source *source);
void hw_port_status_overloads(hw_source *source);

// In a file that asks the driver for entry points: lists those that its unit names.
void hw_list_entries(hw_source *source);
// Declares the types of cudaTypedefs.h that the file names.
void hw_port_entry_types(hw_source *source);
// The same for one, which the port spells in its own way. False if `original` is none of them.
bool hw_declare_entry_type(hw_source *source, const char *original, const char *spelling);

// The braces that give a vector its components.
void hw_port_vector_braces(hw_source *source);
void hw_port_conversions(hw_source *source);
void hw_saturate_casts(hw_source *source);
// Shifts whose count may reach the width of the type.
void hw_port_shifts(hw_source *source);
// Structures that HIP's vectors would give another size.
void hw_port_layouts(hw_source *source);

// Whether wmma's fragments need NVIDIA's order.
void hw_port_fragments(hw_source *source);

// What textures and surfaces are used for, and references to them.
void hw_port_images(hw_source *source);

// The members of __half2 variables.
void hw_port_variables(hw_source *source);

// Qualifies HIP names that one of the program's own would hide.
void hw_avoid_captures(hw_source *source);

// Launch bounds, threadIdx as a whole, the headers that CUDA's include by themselves, and nvcc's
// extensions.
void hw_port_language(hw_source *source);

// Device variables that only their own file can see, under separate compilation.
void hw_port_relocatable_variables(hw_source *source);

// The last is the helper of CUDA's samples, whose header is often outside the tree.
#define HW_ERROR_READERS "cudaGetLastError cudaPeekAtLastError getLastCudaError"
// After linking: notes whether the file reads an error that HIP would have overwritten.
void hw_note_lost_errors(hw_source *source);
void hw_port_last_error(hw_source *source);

// While scanning: notes whether the file does what only HIP warns of, such as discarding a status.
void hw_note_statuses(hw_source *source);
// After the rules that add support headers: adds the one that prevents those warnings.
void hw_port_statuses(hw_source *source);

// Kernels that launch kernels or call the runtime.
void hw_report_limits(hw_source *source);

// Launches past the hardware's limits. They may change any file of their units.
void hw_port_launch_limits(GPtrArray *sources);

// Every name of the tables.
void hw_port_names(hw_source *source);
// Reports what there is to say about using `name` at `at`, and notes the headers that it needs.
// False if it has no counterpart.
bool hw_use_name(hw_source *source, const hw_token *at, const hw_name *name);

// __CUDA_ARCH__ and the other macros that describe the compiler or a library.
void hw_port_guard(hw_source *source, const hw_token *token);
// Those in a chain that also tests a HIP switch of the project's.
void hw_port_switched_guards(hw_source *source);
// Before guards are ported: makes device functions under #if __CUDA_ARCH__ known to the host's
// pass.
void hw_show_device_functions(hw_source *source);
// Whether the name is only tested for being defined, or made undefined.
bool hw_is_tested(const hw_token *token);

// A namespace of CUDA's, and the name after it. Returns the last token dealt with.
const hw_token *hw_port_namespace(hw_source *source, const hw_token *token);

// Members of namespace cub that are named through `using namespace` or an alias.
void hw_port_open_cub(hw_source *source);

// A call whose HIP form differs. False if the function only needs its new name.
bool hw_port_call(hw_source *source, const hw_token *token);
// Whether a call that lacks its form may compile and be wrong.
bool hw_converts_arguments(const hw_source *source, const hw_name *function);

// The pieces of the CUDA names that ## makes anywhere in the tree.
void hw_port_pastes(GPtrArray *sources);

#endif
