/* spvforge's plugin interface, for C99 and C++. Generated from the crate spvforge-abi: do not edit.
 *
 * A plugin exports spvforge_plugin_entry, through which each side hands the other a query function. A query
 * answers a name such as "ir/1" with a table. A released table never changes, so a plugin built against any
 * release loads in every later one.
 *
 * Neither side frees what the other made. No exception or longjmp may leave a call. A library is never unloaded.
 * Opcodes and enumerants are the numbers of the SPIR-V specification, as in Khronos' spirv.h.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef SPVFORGE_H
#define SPVFORGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* UTF-8 text without a terminator. Here and in every slice, `data` may be null when `len` is 0. */
typedef struct SpvfStr { const char *data; size_t len; } SpvfStr;

/* Initialisers for a text, a slice, and the layout that a C plugin states. */
#define SPVF_STR(literal) { (literal), sizeof(literal) - 1 }
#define SPVF_SLICE(array) { (array), sizeof(array) / sizeof *(array) }
#define SPVF_LAYOUT_OF(table) { sizeof(table), SPVF_LAYOUT_SIZE_ONLY, 0, NULL }

DECLARATIONS

/* The symbol that a plugin defines: an SpvfEntry. */
#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
SpvfQuery spvforge_plugin_entry(SpvfQuery host);

#ifdef __cplusplus
}
#endif

#endif
