/* spvforge as a library. docs/library.md is the manual; plugins use spvforge.h instead.
 * Generated from driver/bindings/c/src: `SPVFORGE_BLESS=1 cargo test -p spvforge-c` writes it anew. */

#ifndef LIBSPVFORGE_H
#define LIBSPVFORGE_H

#include <stddef.h>
#include <stdint.h>

// The command's exit statuses. The listener hears why a call failed.
typedef enum spvforge_status {
  SPVFORGE_STATUS_OK = 0,
  // The module is bad, or a pass failed on it.
  SPVFORGE_STATUS_BAD_MODULE = 1,
  // A flag, a pipeline, a plugin or an argument is bad.
  SPVFORGE_STATUS_BAD_USAGE = 2,
} spvforge_status;

typedef enum spvforge_level {
  SPVFORGE_LEVEL_ERROR,
  // Also what the program that loads the module must now do.
  SPVFORGE_LEVEL_WARNING,
  SPVFORGE_LEVEL_INFO,
  SPVFORGE_LEVEL_DEBUG,
} spvforge_level;

// Passes with their plugins loaded and their options checked. Any number of threads may use one at once.
typedef struct spvforge_optimizer spvforge_optimizer;

// A module that was parsed once, to be specialised many times. Threads may share one.
typedef struct spvforge_module spvforge_module;

// It and its strings last until the callback returns.
typedef struct spvforge_message {
  enum spvforge_level level;
  const char *text;
  // The `plugin/pass` that it is from or about, or null.
  const char *pass;
  // Vulkan's name for the rule that is broken, or null.
  const char *vuid;
  // The word of the input at which the instruction at fault starts, or 0.
  size_t word;
} spvforge_message;

// One run of one pass. It lasts until the callback returns.
typedef struct spvforge_pass_report {
  const char *pass;
  double seconds;
  // The module as the pass has left it, or null if that is as before.
  const uint32_t *words;
  size_t count;
} spvforge_pass_report;

// Callbacks for one call. They run on the caller's thread, and must neither throw nor jump. All zeros, like a null
// listener, hear nothing.
typedef struct spvforge_listener {
  // Handed to both callbacks.
  void *user;
  void (*on_message)(void *user, const struct spvforge_message *message);
  // 0 for errors and warnings, 1 for information too, 2 for all.
  uint32_t verbosity;
  // Only `spvforge_run` calls it. It makes a run many times slower.
  void (*on_pass)(void *user, const struct spvforge_pass_report *report);
} spvforge_listener;

// A module that the library has made. Give it back to `spvforge_free_words`.
typedef struct spvforge_words {
  uint32_t *words;
  size_t count;
} spvforge_words;

// The value of a specialization constant, as in a `VkSpecializationInfo`: as many bytes as its type has, and four or
// one for a bool.
typedef struct spvforge_constant {
  uint32_t id;
  const void *data;
  size_t size;
} spvforge_constant;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Such as "0.1.0".
const char *spvforge_version(void);

// Makes an optimiser from the flags of the command or of spirv-opt, such as "-O" and "--target-env=vulkan1.2". It loads
// plugins only from the folders of "--plugin-dir". On failure `*result` is null.
enum spvforge_status spvforge_create(const char *const *flags,
                                     size_t flag_count,
                                     const struct spvforge_listener *listener,
                                     struct spvforge_optimizer **result);

// The same with the text of a pipeline file, which runs before what the flags name.
enum spvforge_status spvforge_create_from_pipeline(const char *toml,
                                                   const char *const *flags,
                                                   size_t flag_count,
                                                   const struct spvforge_listener *listener,
                                                   struct spvforge_optimizer **result);

// No thread may still use it. Null is allowed.
void spvforge_destroy(struct spvforge_optimizer *optimizer);

// Validates a module, runs the passes, and validates the result. On failure `*result` is empty.
enum spvforge_status spvforge_run(const struct spvforge_optimizer *optimizer,
                                  const uint32_t *words,
                                  size_t count,
                                  const struct spvforge_listener *listener,
                                  struct spvforge_words *result);

// Only validates, by the optimiser's target environment and its flags of validation.
enum spvforge_status spvforge_validate(const struct spvforge_optimizer *optimizer,
                                       const uint32_t *words,
                                       size_t count,
                                       const struct spvforge_listener *listener);

// Reads a module for `spvforge_specialize`, and keeps no pointer to the words. On failure `*result` is null.
enum spvforge_status spvforge_parse(const uint32_t *words,
                                    size_t count,
                                    const struct spvforge_listener *listener,
                                    struct spvforge_module **result);

// No thread may still use it. Null is allowed.
void spvforge_destroy_module(struct spvforge_module *module);

// Makes the specialization constants of a copy of the module plain ones, and runs the passes on that. One that is given
// no value keeps its default. On failure `*result` is empty.
enum spvforge_status spvforge_specialize(const struct spvforge_optimizer *optimizer,
                                         const struct spvforge_module *module,
                                         const struct spvforge_constant *constants,
                                         size_t constant_count,
                                         const struct spvforge_listener *listener,
                                         struct spvforge_words *result);

// Leaves `*words` empty. Null, and words that are empty already, are allowed.
void spvforge_free_words(struct spvforge_words *words);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LIBSPVFORGE_H */
