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

/* The module that a pass was given. Only that pass's thread may use it, and only until the pass returns. */
typedef void *SpvfModuleRef;

/* Names an instruction, with or without a result. A block is its `OpLabel`, a function its `OpFunction`, a
 * type its declaration. These are not the ids of the file, and they are never reused. */
typedef uint32_t SpvfId;

typedef struct SpvfAliasingTable SpvfAliasingTable;
typedef struct SpvfAliasingView SpvfAliasingView;
typedef struct SpvfAnalysisDescriptor SpvfAnalysisDescriptor;
typedef struct SpvfBlockPressure SpvfBlockPressure;
typedef struct SpvfBuiltInsTable SpvfBuiltInsTable;
typedef struct SpvfCallGraphView SpvfCallGraphView;
typedef struct SpvfCallNode SpvfCallNode;
typedef struct SpvfCallsTable SpvfCallsTable;
typedef struct SpvfCfgBlock SpvfCfgBlock;
typedef struct SpvfCfgTable SpvfCfgTable;
typedef struct SpvfCfgView SpvfCfgView;
typedef struct SpvfDebugInfoTable SpvfDebugInfoTable;
typedef struct SpvfDebugInfoView SpvfDebugInfoView;
typedef struct SpvfDebugNode SpvfDebugNode;
typedef struct SpvfDeclaration SpvfDeclaration;
typedef struct SpvfDeclaredInputsTable SpvfDeclaredInputsTable;
typedef struct SpvfDominance SpvfDominance;
typedef struct SpvfEvolutionTable SpvfEvolutionTable;
typedef struct SpvfEvolutionView SpvfEvolutionView;
typedef struct SpvfIdPair SpvfIdPair;
typedef struct SpvfImportTable SpvfImportTable;
typedef struct SpvfImportersTable SpvfImportersTable;
typedef struct SpvfInstData SpvfInstData;
typedef struct SpvfInstView SpvfInstView;
typedef struct SpvfInstructionSetsTable SpvfInstructionSetsTable;
typedef struct SpvfIrTable SpvfIrTable;
typedef struct SpvfLayout SpvfLayout;
typedef struct SpvfLinear SpvfLinear;
typedef struct SpvfLocation SpvfLocation;
typedef struct SpvfLogTable SpvfLogTable;
typedef struct SpvfLoopNode SpvfLoopNode;
typedef struct SpvfLoopsTable SpvfLoopsTable;
typedef struct SpvfLoopsView SpvfLoopsView;
typedef struct SpvfNesting SpvfNesting;
typedef struct SpvfOfferedAnalysesTable SpvfOfferedAnalysesTable;
typedef struct SpvfOptionChecksTable SpvfOptionChecksTable;
typedef struct SpvfOptionDescriptor SpvfOptionDescriptor;
typedef struct SpvfOptionFault SpvfOptionFault;
typedef struct SpvfOptionValue SpvfOptionValue;
typedef struct SpvfPassDescriptor SpvfPassDescriptor;
typedef struct SpvfPathStep SpvfPathStep;
typedef struct SpvfPluginTable SpvfPluginTable;
typedef struct SpvfPointerFacts SpvfPointerFacts;
typedef struct SpvfPosition SpvfPosition;
typedef struct SpvfPostDominatorsTable SpvfPostDominatorsTable;
typedef struct SpvfPostDominatorsView SpvfPostDominatorsView;
typedef struct SpvfPressureTable SpvfPressureTable;
typedef struct SpvfPressureView SpvfPressureView;
typedef struct SpvfProgramTable SpvfProgramTable;
typedef struct SpvfRecord SpvfRecord;
typedef struct SpvfRecordsTable SpvfRecordsTable;
typedef struct SpvfRecordsView SpvfRecordsView;
typedef struct SpvfRecurrenceFacts SpvfRecurrenceFacts;
typedef struct SpvfRegion SpvfRegion;
typedef struct SpvfRemarkData SpvfRemarkData;
typedef struct SpvfRemarkField SpvfRemarkField;
typedef struct SpvfRemarksTable SpvfRemarksTable;
typedef struct SpvfRequirement SpvfRequirement;
typedef struct SpvfScopedUniformityTable SpvfScopedUniformityTable;
typedef struct SpvfSharedAnalysesTable SpvfSharedAnalysesTable;
typedef struct SpvfSlot SpvfSlot;
typedef struct SpvfStageFacts SpvfStageFacts;
typedef struct SpvfStageInputsTable SpvfStageInputsTable;
typedef struct SpvfStageInputsView SpvfStageInputsView;
typedef struct SpvfTable SpvfTable;
typedef struct SpvfTargetTable SpvfTargetTable;
typedef struct SpvfTraitsTable SpvfTraitsTable;
typedef struct SpvfTrip SpvfTrip;
typedef struct SpvfUniformityTable SpvfUniformityTable;
typedef struct SpvfUniformityView SpvfUniformityView;
typedef struct SpvfUse SpvfUse;
typedef struct SpvfValueNumbersTable SpvfValueNumbersTable;
typedef struct SpvfValueNumbersView SpvfValueNumbersView;
typedef struct SpvfVariation SpvfVariation;

typedef struct SpvfAnalysisDescriptorSlice { const SpvfAnalysisDescriptor *data; size_t len; } SpvfAnalysisDescriptorSlice;
typedef struct SpvfBlockPressureSlice { const SpvfBlockPressure *data; size_t len; } SpvfBlockPressureSlice;
typedef struct SpvfBoolSlice { const bool *data; size_t len; } SpvfBoolSlice;
typedef struct SpvfCallNodeSlice { const SpvfCallNode *data; size_t len; } SpvfCallNodeSlice;
typedef struct SpvfCfgBlockSlice { const SpvfCfgBlock *data; size_t len; } SpvfCfgBlockSlice;
typedef struct SpvfDebugNodeSlice { const SpvfDebugNode *data; size_t len; } SpvfDebugNodeSlice;
typedef struct SpvfDominanceSlice { const SpvfDominance *data; size_t len; } SpvfDominanceSlice;
typedef struct SpvfIdPairSlice { const SpvfIdPair *data; size_t len; } SpvfIdPairSlice;
typedef struct SpvfIdSlice { const SpvfId *data; size_t len; } SpvfIdSlice;
typedef struct SpvfLoopNodeSlice { const SpvfLoopNode *data; size_t len; } SpvfLoopNodeSlice;
typedef struct SpvfNestingSlice { const SpvfNesting *data; size_t len; } SpvfNestingSlice;
typedef struct SpvfOptionDescriptorSlice { const SpvfOptionDescriptor *data; size_t len; } SpvfOptionDescriptorSlice;
typedef struct SpvfOptionValueSlice { const SpvfOptionValue *data; size_t len; } SpvfOptionValueSlice;
typedef struct SpvfPassDescriptorSlice { const SpvfPassDescriptor *data; size_t len; } SpvfPassDescriptorSlice;
typedef struct SpvfPathStepSlice { const SpvfPathStep *data; size_t len; } SpvfPathStepSlice;
typedef struct SpvfPointerFactsSlice { const SpvfPointerFacts *data; size_t len; } SpvfPointerFactsSlice;
typedef struct SpvfRecordSlice { const SpvfRecord *data; size_t len; } SpvfRecordSlice;
typedef struct SpvfRecurrenceFactsSlice { const SpvfRecurrenceFacts *data; size_t len; } SpvfRecurrenceFactsSlice;
typedef struct SpvfRegionSlice { const SpvfRegion *data; size_t len; } SpvfRegionSlice;
typedef struct SpvfRemarkFieldSlice { const SpvfRemarkField *data; size_t len; } SpvfRemarkFieldSlice;
typedef struct SpvfRequirementSlice { const SpvfRequirement *data; size_t len; } SpvfRequirementSlice;
typedef struct SpvfSlotSlice { const SpvfSlot *data; size_t len; } SpvfSlotSlice;
typedef struct SpvfStageFactsSlice { const SpvfStageFacts *data; size_t len; } SpvfStageFactsSlice;
typedef struct SpvfStrSlice { const SpvfStr *data; size_t len; } SpvfStrSlice;
typedef struct SpvfTripSlice { const SpvfTrip *data; size_t len; } SpvfTripSlice;
typedef struct SpvfU32Slice { const uint32_t *data; size_t len; } SpvfU32Slice;
typedef struct SpvfU8Slice { const uint8_t *data; size_t len; } SpvfU8Slice;
typedef struct SpvfUseSlice { const SpvfUse *data; size_t len; } SpvfUseSlice;
typedef struct SpvfVariationSlice { const SpvfVariation *data; size_t len; } SpvfVariationSlice;

/*==========================================================================================================*/
/* How the two sides find each other's tables and agree on their layout. */

/* The one symbol that a plugin exports; its type is SpvfEntry. */
#define SPVF_ENTRY_SYMBOL "spvforge_plugin_entry"

/* What one side believes a table to look like. */
struct SpvfLayout {
    /* The table's size in bytes. */
    uint32_t size;
    /* What `description` points to: one of the constants below. A kind that the host does not know is
     * checked by size alone. */
    uint32_t kind;
    /* Equal non-zero fingerprints mean equal layouts, and spare the deep check. */
    uint64_t fingerprint;
    const void *description;
};

struct SpvfTable {
    const void *data;
    SpvfLayout layout;
};

/* A host table that a plugin will use. */
struct SpvfRequirement {
    SpvfStr name;
    SpvfLayout layout;
};

/* No description: what a C plugin states. */
#define SPVF_LAYOUT_SIZE_ONLY 0u
/* `description` is a `&'static abi_stable::type_layout::TypeLayout` of abi_stable 0.11. */
#define SPVF_LAYOUT_ABI_STABLE_0_11 1u

/* Answers a table's name, or returns a null SpvfTable.data. Any thread may call it. A table lives as long
 * as the process. */
typedef SpvfTable (*SpvfQuery)(SpvfStr);

/* Takes the host's query function and returns the plugin's. It may be called more than once, from any
 * thread. The plugin uses no host table before one of its passes runs: by then the host has checked every
 * SpvfRequirement. */
typedef SpvfQuery (*SpvfEntry)(SpvfQuery);

/*==========================================================================================================*/
/* `plugin/1`: what a plugin offers. Everything reachable from it lives as long as the process. */

struct SpvfPluginTable {
    /* As pipelines spell it: `acme-tools` for `libspvforge_acme_tools.so`. */
    SpvfStr name;
    SpvfStr version;
    SpvfRequirementSlice requirements;
    SpvfPassDescriptorSlice passes;
};

#define SPVF_PLUGIN_TABLE_NAME "plugin/1"

struct SpvfPassDescriptor {
    SpvfStr name;
    SpvfStr help;
    SpvfOptionDescriptorSlice options;
    /* Bits of SPVF_PRESERVES_*. */
    uint32_t preserves;
    /* Handed back to `run`. */
    const void *data;
    /* There is one value for each of `options`, in their order; the values and the module are valid until
     * it returns. Threads may run it at once, each on its own module. It returns one of SPVF_STATUS_*.
     * Returns: status.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    uint32_t (*run)(const void *data, SpvfModuleRef module, SpvfOptionValueSlice options);
};

/* What a pass promises to leave as it was. */
#define SPVF_PRESERVES_NOTHING 0u
/* The blocks, edges and merges of every function that remains. */
#define SPVF_PRESERVES_CONTROL_FLOW 1u
/* The pass only reads. */
#define SPVF_PRESERVES_EVERYTHING UINT32_MAX

/* How a pass ended. Before either failure it gives the reason to SpvfIrTable.fail. */
#define SPVF_STATUS_DONE 0u
#define SPVF_STATUS_FAILED 1u
#define SPVF_STATUS_PANICKED 2u

/* Only the field for the option's kind means anything; a bool is `integer` 0 or 1. */
struct SpvfOptionValue {
    int64_t integer;
    double real;
    SpvfStr text;
    SpvfStrSlice list;
};

struct SpvfOptionDescriptor {
    SpvfStr name;
    SpvfStr help;
    /* One of SPVF_OPTION_KIND_*. */
    uint32_t kind;
    SpvfOptionValue default_value;
    /* The least and greatest value of an integer. */
    int64_t min;
    int64_t max;
    /* Unless empty, all that a text or an item of a list may be. */
    SpvfStrSlice choices;
};

#define SPVF_OPTION_KIND_BOOL 0u
#define SPVF_OPTION_KIND_INTEGER 1u
#define SPVF_OPTION_KIND_FLOAT 2u
#define SPVF_OPTION_KIND_TEXT 3u
#define SPVF_OPTION_KIND_TEXT_LIST 4u
/* Added to `BOOL`, `INTEGER` or `FLOAT`: a list of such. Its items are in `list`, as `true`, `-7` or
 * `0.5`. */
#define SPVF_OPTION_KIND_LIST_OF 16u
/* Added to one of those or to `TEXT`: a table of such. `list` has a key and a value in turn, sorted by
 * key. `choices` are its keys. */
#define SPVF_OPTION_KIND_TABLE_OF 32u

/*==========================================================================================================*/
/* `ir/1`: reading and editing a module. */

#define SPVF_ID_NONE 0u

/* The module's sections, which are containers like functions and blocks. Names and decorations are in
 * none: they are the notes of their target. */
#define SPVF_SECTION_CAPABILITIES 1u
#define SPVF_SECTION_EXTENSIONS 2u
#define SPVF_SECTION_IMPORTS 3u
#define SPVF_SECTION_MEMORY_MODEL 4u
#define SPVF_SECTION_ENTRY_POINTS 5u
#define SPVF_SECTION_EXECUTION_MODES 6u
/* `OpString`, `OpSource` and their like. */
#define SPVF_SECTION_SOURCES 7u
/* `OpModuleProcessed`. */
#define SPVF_SECTION_PROCESSES 8u
/* Types, constants, variables and debug information. */
#define SPVF_SECTION_GLOBALS 9u
/* A function holds its parameters, then its blocks, of which the first is the entry. The order of the
 * other blocks does not matter: the writer sorts them. */
#define SPVF_SECTION_FUNCTIONS 10u
/* Whatever follows the functions, such as reflection data. */
#define SPVF_SECTION_TRAILER 11u
/* The parts of every SpvfLocation. They are written where they apply. */
#define SPVF_SECTION_LOCATIONS 12u

/* The bits of SpvfInstView.flags. An instruction with none of the first four is a pure function of its
 * operands, and may be executed anywhere. */
/* Its result depends on memory or other state. */
#define SPVF_FLAG_READS (1u << 0)
/* It has an effect besides its result. */
#define SPVF_FLAG_WRITES (1u << 1)
/* It depends on which invocations are active. */
#define SPVF_FLAG_CONVERGENT (1u << 2)
/* It must not run where the program would not have run it. */
#define SPVF_FLAG_GUARDED (1u << 3)
#define SPVF_FLAG_TERMINATOR (1u << 4)
/* A constant whose value is known now: no specialization constant or `OpUndef` is part of it. */
#define SPVF_FLAG_CONSTANT (1u << 5)
/* Debug information. */
#define SPVF_FLAG_DEBUG (1u << 6)
/* Its operands do not count as used: debug information and entry points. When such an operand is removed,
 * the host repairs or removes this instruction. */
#define SPVF_FLAG_WEAK (1u << 7)
/* The grammar does not know all of it. Its opcode reads 0xFFFF, its literals are all its words, and its
 * arguments are whatever those might name. It cannot be edited, and its arguments are never replaced. */
#define SPVF_FLAG_OPAQUE (1u << 8)
/* A function that an opaque instruction is in or refers into. It cannot be edited. On the globals section:
 * nothing may be removed from it, because its instructions continue one another. */
#define SPVF_FLAG_FROZEN (1u << 9)
#define SPVF_FLAG_REMOVED (1u << 10)
#define SPVF_FLAG_RELAXED_PRECISION (1u << 11)
#define SPVF_FLAG_NO_CONTRACTION (1u << 12)
#define SPVF_FLAG_NON_UNIFORM (1u << 13)
/* It has a decoration other than those three, or one on a member. */
#define SPVF_FLAG_OTHER_DECORATION (1u << 14)
#define SPVF_FLAG_NAMED (1u << 15)

/* An instruction. Its operands are split into ids and literal words, each kept in order: the arguments of
 * `OpSwitch` are its selector and labels, and its literals are the case values. */
struct SpvfInstView {
    SpvfIdSlice args;
    SpvfU32Slice literals;
    uint32_t op;
    uint32_t flags;
    SpvfId ty;
    /* Its block, function or section; for a note, its target. */
    SpvfId parent;
    SpvfId previous;
    SpvfId next;
    SpvfId first_child;
    SpvfId last_child;
};

/* An instruction to make. The arrays may be those of a view. */
struct SpvfInstData {
    SpvfIdSlice args;
    SpvfU32Slice literals;
    uint32_t op;
    SpvfId ty;
};

/* Where an instruction goes, relative to `anchor`. */
struct SpvfPosition {
    /* One of SPVF_PLACE_*. */
    uint32_t place;
    SpvfId anchor;
};

#define SPVF_PLACE_BEFORE 0u
#define SPVF_PLACE_AFTER 1u
#define SPVF_PLACE_START_OF 2u
#define SPVF_PLACE_END_OF 3u
/* A name or decoration of the anchor. Its operands leave the target out. */
#define SPVF_PLACE_NOTE_ON 4u

/* `user`'s argument number `index`. */
struct SpvfUse {
    SpvfId user;
    uint32_t index;
};

struct SpvfIdPair {
    SpvfId from;
    SpvfId to;
};

/* Where in the source an instruction comes from. Each part is none, or an interned instruction of
 * SPVF_SECTION_LOCATIONS: an `OpLine`, a `DebugLine` and a `DebugScope`. */
struct SpvfLocation {
    SpvfId line;
    SpvfId debug_line;
    SpvfId scope;
};

/* Every function takes the module first. The arrays of a view are valid until the next edit; any other
 * array that the host returns is valid until the next call. Arrays passed in are copied.
 *
 * A call with a handle or position that makes no sense returns false, none or an empty array, and the pass
 * then counts as failed, whatever it returns. */
struct SpvfIrTable {
    /* None is an empty `OpNop`; so is a removed instruction, with SPVF_FLAG_REMOVED. The view's arrays are
     * valid until the next edit.
     * Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, for as long as said above. */
    bool (*view)(SpvfModuleRef module, SpvfId id, SpvfInstView *out);
    /* Every handle so far is less than this.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    uint32_t (*id_bound)(SpvfModuleRef module);
    /* What it holds, in order.
     * Thread: that of the running pass.
     * Memory: The callee owns what it gives back, which is valid until the next call. */
    SpvfIdSlice (*children)(SpvfModuleRef module, SpvfId container);
    /* Its names and decorations.
     * Thread: that of the running pass.
     * Memory: The callee owns what it gives back, which is valid until the next call. */
    SpvfIdSlice (*notes)(SpvfModuleRef module, SpvfId id);
    /* Where it is an argument, of weak users or of the others. Being a result type is no use.
     * Thread: that of the running pass.
     * Memory: The callee owns what it gives back, which is valid until the next call. */
    SpvfUseSlice (*uses)(SpvfModuleRef module, SpvfId id, bool weak);
    /* The number of its uses that are not weak, in constant time.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    uint32_t (*use_count)(SpvfModuleRef module, SpvfId id);
    /* Thread: that of the running pass.
     * Memory: None changes hands. */
    SpvfLocation (*location)(SpvfModuleRef module, SpvfId);
    /* The SPIR-V version, as in the header.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    uint32_t (*version)(SpvfModuleRef module);
    /* Whether it is declared or implied.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*has_capability)(SpvfModuleRef module, uint32_t capability);
    /* Whether anything has it, or had it earlier.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*uses_decoration)(SpvfModuleRef module, uint32_t decoration);
    /* False if nothing has edited it since this pass last finished with these options. With the function
     * section: the same for the whole module.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*changed_since_last_run)(SpvfModuleRef module, SpvfId function);
    /* It takes the location of `origin`, which may be none.
     * Returns: id.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    SpvfId (*insert)(SpvfModuleRef module, const SpvfInstData *data, SpvfPosition position, SpvfId origin);
    /* Finds or makes an undecorated type, constant, global `OpUndef`, capability, extension, import,
     * string, or part of a location.
     * Returns: id.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    SpvfId (*intern)(SpvfModuleRef module, const SpvfInstData *data);
    /* Becomes another instruction, keeping its uses, notes and location.
     * Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    bool (*update)(SpvfModuleRef module, SpvfId id, const SpvfInstData *data);
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*set_arg)(SpvfModuleRef module, SpvfId id, uint32_t index, SpvfId value);
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*replace_uses)(SpvfModuleRef module, SpvfId old, SpvfId replacement);
    /* Removes it with its notes and all that it holds. Its users must follow before the pass ends.
     * Returns: ok.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*remove)(SpvfModuleRef module, SpvfId id);
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*move_to)(SpvfModuleRef module, SpvfId id, SpvfPosition position);
    /* Copies instructions or blocks with their notes and locations. An argument that was copied too
     * becomes the copy, unless `substitutions` names it.
     * Returns: each original with its copy, in order.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    SpvfIdPairSlice (*duplicate)(SpvfModuleRef module, SpvfIdSlice ids, SpvfIdPairSlice substitutions, SpvfPosition position);
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*set_location)(SpvfModuleRef module, SpvfId id, SpvfLocation location);
    /* Why the pass fails. The host describes the instruction, which may be none.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    void (*fail)(SpvfModuleRef module, SpvfId instruction, SpvfStr message);
};

#define SPVF_IR_TABLE_NAME "ir/1"

/*==========================================================================================================*/
/* `log/1`: a plugin's log records, on their way to the user. */

/* Levels run from 1 (error) through 2 (warning), 3 (info) and 4 (debug) to 5 (trace). */
struct SpvfLogTable {
    /* The most detailed level that anyone listens to; 0 for none.
     * Thread: any, and several at once.
     * Memory: None changes hands. */
    uint32_t (*max_level)(void);
    /* The host copies the message, and adds the names of the plugin and the pass that the calling thread
     * is running. Any thread may call it.
     * Thread: any, and several at once.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    void (*write)(uint32_t level, SpvfStr message);
};

#define SPVF_LOG_TABLE_NAME "log/1"

/*==========================================================================================================*/
/* `aliasing/1`: what memory a function's loads and stores reach. The threading and lifetime rules of
 * SpvfIrTable apply.
 *
 * Two pointers are disjoint if their regions differ. With different roots they are disjoint if both roots
 * are SPVF_ACCESS_DISTINCT, if one is a SPVF_ACCESS_RESTRICT parameter and the other a variable or
 * parameter, or if both are variables and one is `RESTRICT`. With the same base their SpvfPathSteps
 * decide. Any other two may overlap. */

struct SpvfAliasingTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*aliasing)(SpvfModuleRef module, SpvfId function, SpvfAliasingView *out);
};

#define SPVF_ALIASING_TABLE_NAME "aliasing/1"

struct SpvfAliasingView {
    /* One for each pointer that an `OpLoad` or `OpStore` of the function uses, sorted by handle. */
    SpvfPointerFactsSlice pointers;
    SpvfPathStepSlice steps;
    SpvfRegionSlice regions;
};

struct SpvfPointerFacts {
    SpvfId pointer;
    /* What remains when access chains and copies are taken off. */
    SpvfId root;
    /* What the path starts from: the root, or a pointer on the way from it. */
    SpvfId base;
    uint32_t region;
    /* `steps[first_step..end_step]` is the path. Its first step is the element, as in `OpPtrAccessChain`. */
    uint32_t first_step;
    uint32_t end_step;
    /* Bits of SPVF_ACCESS_*. */
    uint32_t flags;
};

/* The bits of SpvfPointerFacts.flags. */
/* It may be volatile or coherent. */
#define SPVF_ACCESS_VOLATILE (1u << 0)
/* The root is a variable, and each index is a constant inside a composite of known size. */
#define SPVF_ACCESS_IN_BOUNDS (1u << 1)
/* The root is a variable. */
#define SPVF_ACCESS_VARIABLE (1u << 2)
/* The root is a parameter. */
#define SPVF_ACCESS_PARAMETER (1u << 3)
/* The root is a variable with memory of its own. */
#define SPVF_ACCESS_DISTINCT (1u << 4)
/* The root is `Restrict` or `NoAlias`. */
#define SPVF_ACCESS_RESTRICT (1u << 5)
/* The pointer does not say how much is accessed through it. */
#define SPVF_ACCESS_UNTYPED (1u << 6)

/* An index: `value + offset`, then widened. Two with the same `value` and `widening` are equal exactly if
 * their offsets are. */
struct SpvfPathStep {
    /* None for a constant. */
    SpvfId value;
    int32_t offset;
    /* `OpSConvert`, `OpUConvert` or 0. */
    uint16_t widening;
    /* Whether different indices select different memory. Those of an array of buffers need not. */
    bool separates;
    /* Whether the index stays inside what the steps before it selected. A kernel's need not. */
    bool is_contained;
};

struct SpvfRegion {
    /* Nothing can change it while the invocation runs. */
    bool is_read_only;
    /* Nothing but this function's `OpStore`s can change it. */
    bool is_local;
};

/*==========================================================================================================*/
/* `built-ins/1`: the variables that hold built-in inputs. The threading and lifetime rules of SpvfIrTable
 * apply. */

struct SpvfBuiltInsTable {
    /* The first `Input` variable that is decorated with it, or none.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    SpvfId (*built_in)(SpvfModuleRef module, uint32_t built_in);
};

#define SPVF_BUILT_INS_TABLE_NAME "built-ins/1"

/*==========================================================================================================*/
/* `calls/1`: the call graph. The threading and lifetime rules of SpvfIrTable apply. */

struct SpvfCallsTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*call_graph)(SpvfModuleRef module, SpvfCallGraphView *out);
};

#define SPVF_CALLS_TABLE_NAME "calls/1"

struct SpvfCallGraphView {
    /* Every function, after those that it calls, recursion aside. */
    SpvfCallNodeSlice functions;
    SpvfIdSlice callees;
};

struct SpvfCallNode {
    SpvfId function;
    /* `callees[first_callee..end_callee]` has an entry for each `OpFunctionCall` in the function. */
    uint32_t first_callee;
    uint32_t end_callee;
    /* Whether calls lead from it back to itself. */
    bool is_recursive;
    /* Whether it is an entry point, exported, frozen, or used by anything but calls, execution modes and
     * debug information. */
    bool is_root;
};

/*==========================================================================================================*/
/* `cfg/1`: a function's control-flow graph, dominators and structured constructs.
 *
 * Each is built on first use and kept until an edit changes the function's edges. The threading and
 * lifetime rules of SpvfIrTable apply. Blocks are numbered by their place in SpvfCfgView.blocks. */

/* Stands for "no block" where a block's number is expected. */
#define SPVF_NO_BLOCK UINT32_MAX

struct SpvfCfgTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*cfg)(SpvfModuleRef module, SpvfId function, SpvfCfgView *out);
    /* With one entry for each block.
     * Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*dominators)(SpvfModuleRef module, SpvfId function, SpvfDominanceSlice *out);
    /* With one entry for each block.
     * Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*structure)(SpvfModuleRef module, SpvfId function, SpvfNestingSlice *out);
};

#define SPVF_CFG_TABLE_NAME "cfg/1"

struct SpvfCfgView {
    /* In reverse post-order from the entry. In a shader each construct is contiguous, and is followed by
     * its merge block, reachable or not. Blocks that not even a merge instruction leads to come last. */
    SpvfCfgBlockSlice blocks;
    SpvfU32Slice edges;
};

struct SpvfCfgBlock {
    SpvfId label;
    /* `edges[successors..predecessors]` are the distinct successors, in the terminator's order. */
    uint32_t successors;
    /* `edges[predecessors..end]` are the distinct predecessors, unreachable ones too, in rising order. */
    uint32_t predecessors;
    uint32_t end;
    /* What the block's merge instruction names, or SPVF_NO_BLOCK. */
    uint32_t merge;
    uint32_t continue_target;
    /* Whether branches lead here from the entry. */
    bool reachable;
};

/* A block's place in the dominator tree. An unreachable block has SPVF_NO_BLOCK and an empty range. */
struct SpvfDominance {
    uint32_t immediate;
    /* A dominates B if B's `first` is in A's `first..end`. `first` is the place in a pre-order walk that
     * takes children in block order. */
    uint32_t first;
    uint32_t end;
};

/* The constructs around a block. A header counts as outside the construct that it opens. A kernel has no
 * constructs. */
struct SpvfNesting {
    /* The header of the innermost selection, switch or loop. */
    uint32_t construct;
    /* The header of the innermost loop. */
    uint32_t loop_header;
    /* The header of the innermost switch, unless a loop lies in between. */
    uint32_t switch_header;
    /* The header that names this block as its merge. */
    uint32_t merge_of;
    /* The header that names this block as its continue target. */
    uint32_t continue_of;
    /* Whether the block is in the continue construct of any loop around it. */
    bool in_continue;
};

/*==========================================================================================================*/
/* `debug-info/1`: the scopes and records of `NonSemantic.Shader.DebugInfo` and `OpenCL.DebugInfo.100`. The
 * threading and lifetime rules of SpvfIrTable apply. */

struct SpvfDebugInfoTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*debug_info)(SpvfModuleRef module, SpvfDebugInfoView *out);
};

#define SPVF_DEBUG_INFO_TABLE_NAME "debug-info/1"

struct SpvfDebugInfoView {
    /* Sorted by handle. */
    SpvfDebugNodeSlice nodes;
    /* From an `OpFunction` to its `DebugFunction`, sorted. */
    SpvfIdPairSlice functions;
    /* From a variable or value to each `DebugDeclare`, `DebugValue` and `DebugGlobalVariable` that
     * describes it, and from a `DebugLocalVariable` to each of the first two that names it. Sorted. */
    SpvfIdPairSlice records;
};

/* A lexical scope, or something in one: a source variable, a `DebugScope` or a `DebugInlinedAt`. Each
 * field but the first may be none. */
struct SpvfDebugNode {
    SpvfId id;
    /* The scope that it is in. */
    SpvfId parent;
    /* The nearest `DebugFunction` among itself and its ancestors. */
    SpvfId function;
    /* The `DebugInlinedAt` that a `DebugScope` or `DebugInlinedAt` names. */
    SpvfId inlined_at;
};

/*==========================================================================================================*/
/* `declared-inputs/1`: the inputs that entry points list, read or not. The threading and lifetime rules of
 * SpvfIrTable apply. */

struct SpvfDeclaredInputsTable {
    /* Like `stage_inputs_of` in `stage-inputs/1`, with all that each entry point of another binary module
     * lists.
     * Returns: error.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    SpvfStr (*declared_inputs_of)(SpvfModuleRef module, SpvfU8Slice bytes, SpvfStageInputsView *out);
};

#define SPVF_DECLARED_INPUTS_TABLE_NAME "declared-inputs/1"

/*==========================================================================================================*/
/* `evolution/1`: how a function's values change from one iteration of a loop to the next. The threading
 * and lifetime rules of SpvfIrTable apply. */

struct SpvfEvolutionTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*evolution)(SpvfModuleRef module, SpvfId function, SpvfEvolutionView *out);
};

#define SPVF_EVOLUTION_TABLE_NAME "evolution/1"

struct SpvfEvolutionView {
    /* Sorted by handle. */
    SpvfRecurrenceFactsSlice recurrences;
    /* Sorted by handle. Any other value is invariant in every loop. */
    SpvfVariationSlice variations;
    /* One for each loop of `loops/1`. */
    SpvfTripSlice trips;
};

/* `constant + factor * value`, wrapping. Both numbers are sign-extended from the type's width. */
struct SpvfLinear {
    int64_t constant;
    int64_t factor;
    /* Defined outside the loop. None exactly if `factor` is 0. */
    SpvfId value;
};

/* A scalar integer inside a loop that is `start + step * n` once the back edge was taken `n` times. */
struct SpvfRecurrenceFacts {
    SpvfId value;
    uint32_t in_loop;
    uint32_t width;
    /* Whether it is a phi of the loop's header. */
    bool is_induction_variable;
    SpvfLinear start;
    SpvfLinear step;
};

/* The value may change within this loop and those around it, and within no other. */
struct SpvfVariation {
    SpvfId value;
    uint32_t in_loop;
};

struct SpvfTrip {
    /* How often the back edge is taken before `exiting` leaves the loop, unless another exit comes first. */
    uint64_t back_edges;
    /* A block that dominates every latch; SPVF_NO_BLOCK if no count is known. */
    uint32_t exiting;
    /* Whether no other edge leaves the loop. */
    bool is_exact;
};

/*==========================================================================================================*/
/* `importers/1` and `import/1`: front ends. An importer is a pass that runs first, on an empty module, if
 * it recognises an input that is not SPIR-V. */

/* A plugin offers this if it has importers. A pass is named by its SpvfPassDescriptor.data. */
struct SpvfImportersTable {
    /* Thread: any, and several at once.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    bool (*is_importer)(const void *data);
    /* Whether the input is in its language, even if it is faulty.
     * Thread: any, and several at once.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    bool (*recognises)(const void *data, SpvfU8Slice bytes);
};

#define SPVF_IMPORTERS_TABLE_NAME "importers/1"

struct SpvfImportTable {
    /* The input file, which is valid until the pass returns. It is empty unless the pass is an importer.
     * Thread: that of the running pass.
     * Memory: The callee owns what it gives back, for as long as said above. */
    SpvfU8Slice (*input)(SpvfModuleRef module);
    /* The module becomes this binary, and all earlier handles lose their meaning. The answer is empty, or
     * says why the words cannot be read. Only an importer may call it.
     * Returns: error.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    SpvfStr (*load)(SpvfModuleRef module, SpvfU32Slice words);
};

#define SPVF_IMPORT_TABLE_NAME "import/1"

/*==========================================================================================================*/
/* `instruction-sets/1`: the instructions and enumerants that the drops' grammars declare. The threading
 * and lifetime rules of SpvfIrTable apply, but texts last until the pass returns. */

/* A declared instruction is inserted like any other: by its opcode, or as an `OpExtInst`. */
struct SpvfInstructionSetsTable {
    /* The name has no `Op`.
     * Returns: found.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*named)(SpvfModuleRef module, SpvfStr name, SpvfDeclaration *out);
    /* False for one of the built-in grammar.
     * Returns: found.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*of_instruction)(SpvfModuleRef module, SpvfId instruction, SpvfDeclaration *out);
    /* The value of a `Capability`, a `Decoration` or the like.
     * Returns: found.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    bool (*enumerant)(SpvfModuleRef module, SpvfStr kind, SpvfStr name, uint32_t *out);
    /* Adds the capability and the extension that an enumerant needs, unless the module has them. With an
     * empty kind the name is an instruction's.
     * Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    bool (*enable)(SpvfModuleRef module, SpvfStr kind, SpvfStr name);
    /* Of an instruction's operands after its result, as the grammar spells it, then `?` if it is optional
     * or `*` if it repeats. It is empty past the last, and lasts until the next call.
     * Returns: kind.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, for as long as said above. */
    SpvfStr (*operand)(SpvfModuleRef module, SpvfStr name, uint32_t position);
};

#define SPVF_INSTRUCTION_SETS_TABLE_NAME "instruction-sets/1"

struct SpvfDeclaration {
    SpvfStr name;
    /* What its extended set is imported as. It is empty for an opcode. */
    SpvfStr set;
    uint32_t number;
    /* Bits of SPVF_FLAG_*. */
    uint32_t effects;
    bool has_result;
    /* Whether its first two operands may change places. */
    bool is_commutative;
};

/*==========================================================================================================*/
/* `loops/1`: a function's natural loops. The rules of SpvfCfgTable apply. */

/* Stands for "no loop" where a loop's number is expected. */
#define SPVF_NO_LOOP UINT32_MAX

struct SpvfLoopsTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*loops)(SpvfModuleRef module, SpvfId function, SpvfLoopsView *out);
};

#define SPVF_LOOPS_TABLE_NAME "loops/1"

struct SpvfLoopsView {
    /* Each loop is followed by those nested in it; siblings are in the order of their headers. */
    SpvfLoopNodeSlice loops;
    /* For each block: its innermost loop. */
    SpvfU32Slice innermost;
    /* The blocks that are in loops, sorted by their innermost loop. */
    SpvfU32Slice members;
};

/* A header, and the reachable blocks that lead back to it through blocks that it dominates. */
struct SpvfLoopNode {
    uint32_t header;
    uint32_t parent;
    /* 1 for an outermost loop. */
    uint32_t depth;
    /* The first loop after this one that is not nested in it. */
    uint32_t end;
    /* `members[first_member..end_member]` are its blocks, those of nested loops too. */
    uint32_t first_member;
    uint32_t end_member;
    /* Whether only one reachable block outside leads to the header, and does so with `OpBranch`. */
    bool has_preheader;
};

/*==========================================================================================================*/
/* `option-checks/1`: a plugin's own checks of option values, made before any module is read. */

struct SpvfOptionFault {
    /* The name of the option to point at. */
    SpvfStr option;
    SpvfStr message;
};

/* A plugin offers this if types, ranges and choices do not say all that its options must meet. */
struct SpvfOptionChecksTable {
    /* Checks them for the pass with that SpvfPassDescriptor.data. Before it answers false it fills in
     * `out`, whose texts the plugin keeps until that thread calls again.
     * Returns: ok.
     * Thread: any, and several at once.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, for as long as said above. */
    bool (*check)(const void *data, SpvfOptionValueSlice options, SpvfOptionFault *out);
};

#define SPVF_OPTION_CHECKS_TABLE_NAME "option-checks/1"

/*==========================================================================================================*/
/* `post-dominators/1`: a function's post-dominator tree. The threading and lifetime rules of SpvfIrTable
 * apply. */

struct SpvfPostDominatorsTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*post_dominators)(SpvfModuleRef module, SpvfId function, SpvfPostDominatorsView *out);
};

#define SPVF_POST_DOMINATORS_TABLE_NAME "post-dominators/1"

struct SpvfPostDominatorsView {
    /* One entry for each block. The root is a virtual exit, which shows as SPVF_NO_BLOCK. It follows each
     * reachable block that has no successor; and then, while some reachable blocks do not lead to it, the
     * last of those. */
    SpvfDominanceSlice tree;
};

/*==========================================================================================================*/
/* `register-pressure/1`: upper bounds on the live values of a function, in 32-bit registers. The threading
 * and lifetime rules of SpvfIrTable apply. */

struct SpvfPressureTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*register_pressure)(SpvfModuleRef module, SpvfId function, SpvfPressureView *out);
};

#define SPVF_PRESSURE_TABLE_NAME "register-pressure/1"

struct SpvfPressureView {
    /* One for each block; zeros for an unreachable one. */
    SpvfBlockPressureSlice blocks;
    /* The peak of each loop of `loops/1`. */
    SpvfU32Slice loops;
};

struct SpvfBlockPressure {
    /* Without the block's own phis. */
    uint32_t live_in;
    /* With what the successors' phis take from the block. */
    uint32_t live_out;
    uint32_t peak;
};

/*==========================================================================================================*/
/* `program/1`: the stages that are linked with the module. The threading and lifetime rules of SpvfIrTable
 * apply. */

/* Each step runs on every stage before the next step runs on any. A pass sees all stages, its own too, as
 * they were before its step, so that two of them can come to one plan and each carry out its half. */
struct SpvfProgramTable {
    /* 0 unless the module is being linked.
     * Returns: count.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    uint32_t (*stage_count)(SpvfModuleRef module);
    /* The module's own place, in the order in which the stages run.
     * Returns: index.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    uint32_t (*position)(SpvfModuleRef module);
    /* For any table to read, until the pass returns. An edit to it fails the pass. It is null past the
     * last stage. The handles of the module's own stage are the module's.
     * Returns: stage.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    SpvfModuleRef (*stage)(SpvfModuleRef module, uint32_t index);
};

#define SPVF_PROGRAM_TABLE_NAME "program/1"

/*==========================================================================================================*/
/* `records/1`: reading instructions without a call for each.
 *
 * It shows how the host stores a module, so a later host may not offer it. A plugin does not require it:
 * it asks for it, checks its size, and does with SpvfIrTable.view if it is absent. */

struct SpvfRecordsTable {
    /* The arrays are valid until the next edit.
     * Thread: that of the running pass.
     * Memory: The callee owns what it gives back, for as long as said above. */
    SpvfRecordsView (*records)(SpvfModuleRef module);
};

#define SPVF_RECORDS_TABLE_NAME "records/1"

struct SpvfRecordsView {
    /* By handle. */
    SpvfRecordSlice records;
    const SpvfId *args;
    const uint32_t *literals;
};

/* As an SpvfInstView, with the operands given by their places in the view's arrays. */
struct SpvfRecord {
    uint16_t op;
    uint16_t flags;
    SpvfId ty;
    SpvfId parent;
    SpvfId previous;
    SpvfId next;
    SpvfId first_child;
    SpvfId last_child;
    uint32_t args_start;
    uint32_t literals_start;
    uint16_t arg_count;
    uint16_t literal_count;
    /* The host's own, which any call may change. */
    uint32_t reserved_0;
    uint32_t reserved_1;
};

/*==========================================================================================================*/
/* `remarks/1`: what a pass did, and what the program that uses the module must now do. */

/* Whom a remark is for. */
/* Whoever asked for remarks. */
#define SPVF_AUDIENCE_CURIOUS 0u
/* The author of the program that loads the module, who gets it unasked. */
#define SPVF_AUDIENCE_HOST 1u
/* Whoever runs the pipeline, who gets it as a warning. An older host takes it for SPVF_CURIOUS. */
#define SPVF_AUDIENCE_USER 2u

/* A named fact of a remark: `integer` if `is_integer`, and otherwise `text`. */
struct SpvfRemarkField {
    SpvfStr key;
    SpvfStr text;
    int64_t integer;
    bool is_integer;
};

struct SpvfRemarkData {
    /* What scripts match on, such as a rule's name. */
    SpvfStr name;
    SpvfStr message;
    SpvfRemarkFieldSlice fields;
    /* May be none. The host adds its function and source line. */
    SpvfId instruction;
    /* One of SPVF_AUDIENCE_*. */
    uint32_t audience;
};

struct SpvfRemarksTable {
    /* Whether anyone reads remarks for SPVF_AUDIENCE_CURIOUS.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*wanted)(SpvfModuleRef module);
    /* Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    void (*emit)(SpvfModuleRef module, const SpvfRemarkData *remark);
    /* The output depends on this file, which the pass has read. It goes into the depfile.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    void (*file_used)(SpvfModuleRef module, SpvfStr path);
};

#define SPVF_REMARKS_TABLE_NAME "remarks/1"

/*==========================================================================================================*/
/* `scoped-uniformity/1`: as `uniformity/1`, for fewer invocations. */

struct SpvfScopedUniformityTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*in_subgroup)(SpvfModuleRef module, SpvfId function, SpvfUniformityView *out);
    /* Helper invocations count.
     * Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*in_quad)(SpvfModuleRef module, SpvfId function, SpvfUniformityView *out);
};

#define SPVF_SCOPED_UNIFORMITY_TABLE_NAME "scoped-uniformity/1"

/*==========================================================================================================*/
/* Analyses that plugins offer, to their own passes and to others'. A plugin lists its own in `offered-
 * analyses/1`, and asks the host for any through `shared-analyses/1`. */

/* Everything reachable from it lives as long as the process. */
struct SpvfOfferedAnalysesTable {
    SpvfAnalysisDescriptorSlice analyses;
};

#define SPVF_OFFERED_ANALYSES_TABLE_NAME "offered-analyses/1"

struct SpvfAnalysisDescriptor {
    SpvfStr name;
    /* It should say what the words of the result mean. */
    SpvfStr help;
    /* Whether it looks only at one function and the globals that it uses. Any edit outdates another. */
    bool is_of_function;
    /* Handed back to `run`. */
    const void *data;
    /* It only reads, and gives its result to SpvfSharedAnalysesTable.answer. It fails as a pass does. The
     * function is none for an analysis of the module.
     * Returns: status.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    uint32_t (*run)(const void *data, SpvfModuleRef module, SpvfId function);
};

/* The threading and lifetime rules of SpvfIrTable apply. */
struct SpvfSharedAnalysesTable {
    /* The result of `plugin/analysis`, which runs only if an edit has outdated the last. That plugin is
     * loaded if need be. The error is empty if `out` is filled in.
     * Returns: error.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    SpvfStr (*ask)(SpvfModuleRef module, SpvfStr name, SpvfId function, SpvfU32Slice *out);
    /* The result of the analysis that is running. The host copies it.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    void (*answer)(SpvfModuleRef module, SpvfU32Slice words);
};

#define SPVF_SHARED_ANALYSES_TABLE_NAME "shared-analyses/1"

/*==========================================================================================================*/
/* `stage-inputs/1`: the input locations and built-ins that entry points may read. The threading and
 * lifetime rules of SpvfIrTable apply. */

struct SpvfStageInputsTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*stage_inputs)(SpvfModuleRef module, SpvfStageInputsView *out);
    /* The same of another binary module. If that is not valid, the text is not empty and `out` is
     * untouched; the pass may go on.
     * Returns: error.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    SpvfStr (*stage_inputs_of)(SpvfModuleRef module, SpvfU8Slice bytes, SpvfStageInputsView *out);
    /* What an `Input` or `Output` variable, or an access chain into one, may cover in the stage of that
     * `OpEntryPoint`. For any other pointer: every location.
     * Thread: that of the running pass.
     * Memory: The callee owns what it gives back, which is valid until the next call. */
    SpvfSlotSlice (*slots)(SpvfModuleRef module, SpvfId entry_point, SpvfId pointer);
};

#define SPVF_STAGE_INPUTS_TABLE_NAME "stage-inputs/1"

struct SpvfStageInputsView {
    /* One for each entry point, in order. */
    SpvfStageFactsSlice stages;
    SpvfSlotSlice slots;
    SpvfStr names;
};

struct SpvfStageFacts {
    uint32_t execution_model;
    /* `names[first_byte..end_byte]` is the entry point's name. */
    uint32_t first_byte;
    uint32_t end_byte;
    /* `slots[first_slot..end_slot]` is what it may read: sorted, though they may overlap. */
    uint32_t first_slot;
    uint32_t end_slot;
};

/* Stands for "no built-in". */
#define SPVF_NO_BUILT_IN UINT32_MAX

/* A built-in, or the same components of a range of locations. */
struct SpvfSlot {
    /* If this is not SPVF_NO_BUILT_IN, the rest is 0. */
    uint32_t built_in;
    uint32_t first_location;
    /* `u32::MAX` if a specialization constant decides. */
    uint32_t end_location;
    /* One bit for each of the four 32-bit components. */
    uint32_t components;
};

/*==========================================================================================================*/
/* `target/1`: what the output may use. */

/* Versions are as in a module's header: 0x00010300 is 1.3. */
struct SpvfTargetTable {
    /* The newest version that the target environment takes; 0 if none was named.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    uint32_t (*max_version)(SpvfModuleRef module);
    /* Whether the user allows a pass to start using this extension.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. */
    bool (*allows_extension)(SpvfModuleRef module, SpvfStr name);
    /* Changes the header and nothing else.
     * Returns: ok.
     * Thread: that of the running pass.
     * Memory: None changes hands. */
    bool (*set_version)(SpvfModuleRef module, uint32_t version);
};

#define SPVF_TARGET_TABLE_NAME "target/1"

/*==========================================================================================================*/
/* `traits/1`: more that a plugin says about itself. Everything reachable from it lives as long as the
 * process. */

struct SpvfTraitsTable {
    /* Who makes it. It may be empty. */
    SpvfStr vendor;
    /* The oldest spvforge that may load it, such as `0.1.0`. It may be empty. */
    SpvfStr oldest_driver;
    /* Bits of SPVF_PASS_TRAIT_* for each of SpvfPluginTable.passes, or for the first few. */
    SpvfU32Slice passes;
};

#define SPVF_TRAITS_TABLE_NAME "traits/1"

/* It hardens or lowers, so the run fails if an unknown instruction would keep it out of a function. */
#define SPVF_PASS_TRAIT_SEES_EVERYTHING 1u
/* It is meant to change what the module does or how it is bound. `--check-results` checks the passes
 * around it. */
#define SPVF_PASS_TRAIT_CHANGES_RESULTS 2u
/* It makes inexact float rewrites, for which `--check-results` has a tolerance. */
#define SPVF_PASS_TRAIT_INEXACT 4u

/*==========================================================================================================*/
/* `uniformity/1`: what is the same for all invocations of a work-group, or of a draw in a stage that has
 * none, provided that they all enter the function. The threading and lifetime rules of SpvfIrTable apply. */

struct SpvfUniformityTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*uniformity)(SpvfModuleRef module, SpvfId function, SpvfUniformityView *out);
};

#define SPVF_UNIFORMITY_TABLE_NAME "uniformity/1"

struct SpvfUniformityView {
    /* The uniform ones among the values that the function defines or uses, sorted. */
    SpvfIdSlice values;
    /* For each block: whether all invocations that have not ended execute it equally often. */
    SpvfBoolSlice blocks;
};

/*==========================================================================================================*/
/* `value-numbers/1`: which of a function's values are surely equal. The threading and lifetime rules of
 * SpvfIrTable apply. */

struct SpvfValueNumbersTable {
    /* Returns: ok.
     * Thread: that of the running pass.
     * Memory: The caller keeps what it passes, and lends it for the call. The callee owns what it gives
     * back, which is valid until the next call. */
    bool (*value_numbers)(SpvfModuleRef module, SpvfId function, SpvfValueNumbersView *out);
};

#define SPVF_VALUE_NUMBERS_TABLE_NAME "value-numbers/1"

struct SpvfValueNumbersView {
    /* From a value to the first one in block order that equals it wherever both are available, sorted by
     * `from`. A value that is not listed stands for itself. */
    SpvfIdPairSlice equals;
};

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
