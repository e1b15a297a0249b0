/* A plugin as it was built for version 1 of the ABI. Never edit this folder: it stands for the binaries that
 * vendors have shipped. It requires every table, and logs an answer from each. */
#include <stdio.h>
#include <string.h>

#include "spvforge.h"

#define HOST_TABLES(X)                                                                                         \
    X(Ir, IR) X(Cfg, CFG) X(Log, LOG) X(Loops, LOOPS) X(Calls, CALLS) X(Aliasing, ALIASING)                    \
    X(PostDominators, POST_DOMINATORS) X(Evolution, EVOLUTION) X(Pressure, PRESSURE)                           \
    X(ValueNumbers, VALUE_NUMBERS) X(Uniformity, UNIFORMITY) X(StageInputs, STAGE_INPUTS)                      \
    X(DebugInfo, DEBUG_INFO) X(BuiltIns, BUILT_INS) X(Remarks, REMARKS) X(Target, TARGET) X(Import, IMPORT)
#define GETTER(Name, NAME)                                                                                     \
    static const Spvf##Name##Table *Name(void) { return host((SpvfStr)SPVF_STR(SPVF_##NAME##_TABLE_NAME)).data; }
#define REQUIREMENT(Name, NAME) {SPVF_STR(SPVF_##NAME##_TABLE_NAME), SPVF_LAYOUT_OF(Spvf##Name##Table)},
#define OFFER(NAME, table)                                                                                     \
    if (name.len == strlen(NAME) && !memcmp(name.data, NAME, name.len)) return (SpvfTable){&table, SPVF_LAYOUT_OF(table)}

enum { OP_NAME = 5, GLOBAL_INVOCATION_ID = 28, MAGIC = 0x07230203 };

static SpvfQuery host;
HOST_TABLES(GETTER)

static void tell(const char *what, size_t value) {
    char text[64];
    Log()->write(2, (SpvfStr){text, (size_t)snprintf(text, sizeof text, "%s=%zu", what, value)});
}

#define TELL(Name, call, View, what, expression) {                                                             \
    View view;                                                                                                 \
    Name()->call(module, function, &view);                                                                     \
    tell(what, expression);                                                                                    \
}

static uint32_t survey(const void *data, SpvfModuleRef module, SpvfOptionValueSlice options) {
    (void)data;
    SpvfId function = Ir()->children(module, SPVF_SECTION_FUNCTIONS).data[0];
    tell("option", (size_t)options.data[0].integer);
    TELL(Cfg, cfg, SpvfCfgView, "blocks", view.blocks.len)
    TELL(Cfg, dominators, SpvfDominanceSlice, "dominated", view.data[0].end)
    TELL(Cfg, structure, SpvfNestingSlice, "header", view.data[2].loop_header)
    TELL(Loops, loops, SpvfLoopsView, "loops", view.loops.len)
    TELL(Aliasing, aliasing, SpvfAliasingView, "pointers", view.pointers.len)
    TELL(PostDominators, post_dominators, SpvfPostDominatorsView, "after-entry", view.tree.data[0].immediate)
    TELL(Evolution, evolution, SpvfEvolutionView, "trips", (size_t)view.trips.data[0].back_edges)
    TELL(Pressure, register_pressure, SpvfPressureView, "busy", view.loops.data[0] > 0)
    TELL(ValueNumbers, value_numbers, SpvfValueNumbersView, "equal", view.equals.len)
    TELL(Uniformity, uniformity, SpvfUniformityView, "uniform", view.blocks.data[0])
    SpvfCallGraphView calls;
    Calls()->call_graph(module, &calls);
    tell("root", calls.functions.data[0].is_root);
    SpvfStageInputsView inputs;
    StageInputs()->stage_inputs(module, &inputs);
    tell("model", inputs.stages.data[0].execution_model);
    SpvfDebugInfoView debug;
    DebugInfo()->debug_info(module, &debug);
    tell("scopes", debug.nodes.len);
    tell("built-in", BuiltIns()->built_in(module, GLOBAL_INVOCATION_ID) != SPVF_ID_NONE);
    tell("newest", Target()->max_version(module) >> 8 & 0xff);
    tell("remarks", Remarks()->wanted(module));

    const uint32_t name[] = {'v' | '1' << 8};
    SpvfInstData note = {.op = OP_NAME, .literals = SPVF_SLICE(name)};
    Ir()->insert(module, &note, (SpvfPosition){SPVF_PLACE_NOTE_ON, function}, SPVF_ID_NONE);
    return SPVF_STATUS_DONE;
}

/* Reads the language whose only program is `nothing`. */
static uint32_t import(const void *data, SpvfModuleRef module, SpvfOptionValueSlice options) {
    (void)data, (void)options;
    const uint32_t library[] = {MAGIC, 0x10000, 0, 1, 0, 2 << 16 | 17, 1, 2 << 16 | 17, 5, 3 << 16 | 14, 0, 1};
    tell("bytes", Import()->input(module).len);
    return Import()->load(module, (SpvfU32Slice)SPVF_SLICE(library)).len ? SPVF_STATUS_FAILED : SPVF_STATUS_DONE;
}

static bool is_importer(const void *data) {
    return data != NULL;
}

static bool recognises(const void *data, SpvfU8Slice bytes) {
    return data && bytes.len == strlen(data) && !memcmp(bytes.data, data, bytes.len);
}

static bool check(const void *data, SpvfOptionValueSlice options, SpvfOptionFault *out) {
    *out = (SpvfOptionFault){SPVF_STR("even"), SPVF_STR("it is odd")};
    return data || options.data[0].integer % 2 == 0;
}

static const SpvfOptionDescriptor options[] = {
    {.name = SPVF_STR("even"), .kind = SPVF_OPTION_KIND_INTEGER, .default_value.integer = 2, .max = 9},
};
static const SpvfPassDescriptor passes[] = {
    {.name = SPVF_STR("survey"), .options = SPVF_SLICE(options), .run = survey},
    {.name = SPVF_STR("import"), .data = "nothing", .run = import},
};
static const SpvfRequirement requirements[] = {HOST_TABLES(REQUIREMENT)};
static const SpvfPluginTable plugin = {SPVF_STR("old"), SPVF_STR("1"), SPVF_SLICE(requirements), SPVF_SLICE(passes)};
static const SpvfImportersTable importers = {is_importer, recognises};
static const SpvfOptionChecksTable checks = {check};

static SpvfTable query(SpvfStr name) {
    OFFER(SPVF_PLUGIN_TABLE_NAME, plugin);
    OFFER(SPVF_IMPORTERS_TABLE_NAME, importers);
    OFFER(SPVF_OPTION_CHECKS_TABLE_NAME, checks);
    return (SpvfTable){0};
}

SpvfQuery spvforge_plugin_entry(SpvfQuery host_query) {
    host = host_query;
    return query;
}
