// What nvcc accepts and clang does not, and the edits that make clang read it as nvcc does. The
// rules use them for a port, and original.h for the CUDA that the emulator runs.
#ifndef HW_HIPIFY_DIALECT_DIALECT_H
#define HW_HIPIFY_DIALECT_DIALECT_H

#include "hipify/core/edits.h"
#include "hipify/core/syntax.h"

#define HW_ASM_KEYWORDS "asm __asm __asm__"

// For both.

// Chevrons that are split by spaces, comments or line breaks, and sizes in braces between them.
void hw_port_launch_syntax(hw_source *source);
// `#define NAME #pragma ...`, which works because nvcc preprocesses twice.
void hw_port_pragma_macros(hw_source *source);
// The keyword `template` before a member of a type that is seen to be dependent; with `in_doubt`,
// before that of any class template, in macros too.
void hw_mark_member_templates(hw_source *source, bool in_doubt);
// The default arguments of a class template's member, in its definition's parameter list.
void hw_drop_default_arguments(hw_source *source, const hw_token *open);

// Makes the specialization `name` of a __host__ __device__ function template one for both sides
// too.
void hw_widen_specialization(hw_source *source, const hw_token *name);
// The `<T>` in `template <class T> void name<T>() {}`, which is no specialization to nvcc.
void hw_drop_own_arguments(hw_source *source, const hw_token *name);

// The opening brace of the function around a token, if that is a template or a member of one.
const hw_token *hw_template_body(const hw_token *token);
// Replaces that body by one which compiles only while the template is not instantiated.
void hw_empty_template(hw_source *source, const hw_token *body);

// For a port, which is made without a compiler.

// While scanning: lists the classes.
void hw_find_classes(hw_source *source);
// Members defined without their specifiers or with default arguments, and __shared__ objects.
void hw_port_classes(hw_source *source);
// While scanning: lists the function templates.
void hw_find_function_templates(hw_source *source);
// Specializations that name fewer sides than their templates.
void hw_port_specializations(hw_source *source);
// Static members that are reached through a reference or a pointer where a constant is needed.
void hw_port_constants(hw_source *source);
// `register`, and the support header that turns off the errors which clang has a switch for.
void hw_port_extensions(hw_source *source);

// For an original.

// Registers with one percent sign, in assembly with operands.
void hw_double_percent_signs(hw_source *source);
// Gives `specifiers` to the definition of the member `name`, unless it has __device__.
void hw_specify_member(hw_source *source, const hw_token *name, const char *specifiers);
// Names such members by their class, in the statement that has the token.
void hw_name_constants_by_class(hw_source *source, const hw_token *at);
// Makes room, with no constructor, for the __shared__ objects from `name` to the end of its
// declaration. Any other kind of declaration is left alone.
void hw_make_room(hw_source *source, const hw_token *name);

// If the keyword is in a plain definition of device variables, returns its `;` and adds a use of
// each to `uses`. Otherwise NULL.
const hw_token *hw_read_device_variables(const hw_token *keyword, GString *uses);
// In a module of nvcc's, a program finds static variables by their names too.
void hw_export_device_variables(hw_source *source);

#endif
