/* States its traits, offers an analysis and asks for another plugin's, through the header. */
#include <string.h>

#include "spvforge.h"

static SpvfQuery host;

#define TABLE(name) host((SpvfStr)SPVF_STR(name)).data

static uint32_t ask(const void *data, SpvfModuleRef module, SpvfOptionValueSlice options) {
    const SpvfSharedAnalysesTable *shared = TABLE(SPVF_SHARED_ANALYSES_TABLE_NAME);
    const SpvfLogTable *log = TABLE(SPVF_LOG_TABLE_NAME);
    SpvfU32Slice sizes;
    (void)data, (void)options;
    if (shared->ask(module, (SpvfStr)SPVF_STR("fixture/sizes"), 0, &sizes).len || sizes.len != 1 || sizes.data[0] != 1) {
        return SPVF_STATUS_FAILED;
    }
    log->write(2, (SpvfStr)SPVF_STR("1 instruction"));
    return SPVF_STATUS_DONE;
}

static uint32_t answer(const void *data, SpvfModuleRef module, SpvfId function) {
    const SpvfSharedAnalysesTable *shared = TABLE(SPVF_SHARED_ANALYSES_TABLE_NAME);
    const uint32_t word = 42;
    (void)data, (void)function;
    shared->answer(module, (SpvfU32Slice){&word, 1});
    return SPVF_STATUS_DONE;
}

static const SpvfPassDescriptor passes[] = {{.name = SPVF_STR("ask"), .run = ask}};
static const SpvfAnalysisDescriptor analyses[] = {{.name = SPVF_STR("answer"), .run = answer}};
static const SpvfRequirement requirements[] = {
    {SPVF_STR(SPVF_SHARED_ANALYSES_TABLE_NAME), SPVF_LAYOUT_OF(SpvfSharedAnalysesTable)},
    {SPVF_STR(SPVF_LOG_TABLE_NAME), SPVF_LAYOUT_OF(SpvfLogTable)},
};
static const SpvfPluginTable plugin = {SPVF_STR("asker"), SPVF_STR("1"), SPVF_SLICE(requirements), SPVF_SLICE(passes)};
static const SpvfTraitsTable traits = {.vendor = SPVF_STR("Tests"), .oldest_driver = SPVF_STR(OLDEST)};
static const SpvfOfferedAnalysesTable offered = {SPVF_SLICE(analyses)};

static bool is(SpvfStr name, const char *wanted) {
    return name.len == strlen(wanted) && !memcmp(name.data, wanted, name.len);
}

static SpvfTable query(SpvfStr name) {
    if (is(name, SPVF_PLUGIN_TABLE_NAME)) return (SpvfTable){&plugin, SPVF_LAYOUT_OF(SpvfPluginTable)};
    if (is(name, SPVF_TRAITS_TABLE_NAME)) return (SpvfTable){&traits, SPVF_LAYOUT_OF(SpvfTraitsTable)};
    if (is(name, SPVF_OFFERED_ANALYSES_TABLE_NAME)) return (SpvfTable){&offered, SPVF_LAYOUT_OF(SpvfOfferedAnalysesTable)};
    return (SpvfTable){0};
}

SpvfQuery spvforge_plugin_entry(SpvfQuery host_query) {
    host = host_query;
    return query;
}
