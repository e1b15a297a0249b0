/* As much of the version 1 tables as the fixture needs, written out by hand as a vendor might. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t Id;
typedef struct Module Module;
typedef struct { const void *data; size_t len; } Slice;
typedef struct { uint32_t size, kind; uint64_t fingerprint; const void *description; } Layout;
typedef struct { const void *data; Layout layout; } Table;
typedef struct { Slice name; Layout layout; } Requirement;
typedef Table (*Query)(Slice name);

#define TEXT(literal) { literal, sizeof(literal) - 1 }
#define ARRAY(items) { items, sizeof(items) / sizeof *(items) }

typedef struct { int64_t integer; double real; Slice text, list; } OptionValue;
enum { OPTION_TEXT = 3 };

typedef struct {
    Slice name, help;
    uint32_t kind;
    OptionValue fallback;
    int64_t min, max;
    Slice choices;
} OptionDescriptor;

typedef struct {
    Slice name, help, options;
    uint32_t preserves;
    const void *data;
    uint32_t (*run)(const void *data, Module *module, Slice options);
} PassDescriptor;
#define PRESERVES_CONTROL_FLOW 1
#define PRESERVES_EVERYTHING UINT32_MAX
enum { DONE, FAILED };

typedef struct { Slice name, version, requirements, passes; } PluginTable;

typedef struct {
    Slice args, literals;
    uint32_t op, flags;
    Id type, parent, previous, next, first_child, last_child;
} InstView;
enum { SECTION_GLOBALS = 9, SECTION_FUNCTIONS = 10 };

typedef void (*Unused)(void);

typedef struct {
    bool (*view)(Module *, Id, InstView *);
    Unused id_bound, children, notes, uses;
    uint32_t (*use_count)(Module *, Id);
    Unused location, version, has_capability, uses_decoration;
    bool (*changed_since_last_run)(Module *, Id);
    Unused insert, intern, update, set_arg, replace_uses;
    bool (*remove)(Module *, Id);
    Unused move_to, duplicate, set_location;
    void (*fail)(Module *, Id, Slice);
} IrTable;

typedef struct {
    Unused max_level;
    void (*write)(uint32_t level, Slice message);
} LogTable;
enum { LOG_WARNING = 2 };
