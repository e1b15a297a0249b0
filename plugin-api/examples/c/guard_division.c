/* A plugin in C. Its one pass gives unsigned division by zero a defined result.
 *
 *     cc -shared -fPIC -I include *.c -o libspvforge_example_c.so
 *     spvforge --plugin-dir . --pass example-c/guard-division in.spv -o out.spv
 */
#include <string.h>

#include "spvforge.h"

/* From the SPIR-V specification; Khronos' spirv.h has them all. */
enum {
    OpTypeBool = 20, OpTypeVector = 23, OpConstant = 43, OpConstantComposite = 44, OpConstantNull = 46,
    OpUDiv = 134, OpUMod = 137, OpSelect = 169, OpIEqual = 170,
};
enum { MOST_LANES = 16 };

/* Set by the entry point and never changed: many threads may run the pass at once. */
static SpvfQuery host;

typedef struct {
    SpvfModuleRef module;
    const SpvfIrTable *ir;
} Editor;

/* The view's arrays last only until the next edit. */
static SpvfInstView view(Editor editor, SpvfId id) {
    SpvfInstView inst = {0};
    editor.ir->view(editor.module, id, &inst);
    return inst;
}

/* Finds or makes a type or a constant. */
static SpvfId intern(Editor editor, SpvfInstData data) {
    return editor.ir->intern(editor.module, &data);
}

static SpvfId insert_before(Editor editor, SpvfId anchor, SpvfInstData data) {
    return editor.ir->insert(editor.module, &data, (SpvfPosition){SPVF_PLACE_BEFORE, anchor}, anchor);
}

/* Turns `a / b` into `a / (b == 0 ? stand_in : b)`. */
static bool guard(Editor editor, SpvfId division, uint32_t stand_in) {
    SpvfId divisor = view(editor, division).args.data[1], type = view(editor, divisor).ty;
    SpvfInstView shape = view(editor, type);
    uint32_t lanes = shape.op == OpTypeVector ? shape.literals.data[0] : 1;
    SpvfId scalar = lanes > 1 ? shape.args.data[0] : type;
    if (lanes > MOST_LANES || view(editor, scalar).literals.len == 0) {
        editor.ir->fail(editor.module, division, (SpvfStr)SPVF_STR("only scalars and short vectors can be guarded"));
        return false;
    }

    uint32_t words[] = {stand_in, 0};
    size_t word_count = view(editor, scalar).literals.data[0] > 32 ? 2 : 1;
    SpvfId safe = intern(editor, (SpvfInstData){.op = OpConstant, .ty = scalar, .literals = {words, word_count}});
    SpvfId boolean = intern(editor, (SpvfInstData){.op = OpTypeBool});
    if (lanes > 1) {
        SpvfId parts[MOST_LANES];
        for (uint32_t lane = 0; lane < lanes; lane++) {
            parts[lane] = safe;
        }
        safe = intern(editor, (SpvfInstData){.op = OpConstantComposite, .ty = type, .args = {parts, lanes}});
        boolean = intern(editor, (SpvfInstData){.op = OpTypeVector, .args = {&boolean, 1}, .literals = {&lanes, 1}});
    }

    SpvfId compared[] = {divisor, intern(editor, (SpvfInstData){.op = OpConstantNull, .ty = type})};
    SpvfInstData comparison = {.op = OpIEqual, .ty = boolean, .args = SPVF_SLICE(compared)};
    SpvfId choices[] = {insert_before(editor, division, comparison), safe, divisor};
    SpvfInstData selection = {.op = OpSelect, .ty = type, .args = SPVF_SLICE(choices)};
    return editor.ir->set_arg(editor.module, division, 1, insert_before(editor, division, selection));
}

static uint32_t guard_division(const void *data, SpvfModuleRef module, SpvfOptionValueSlice options) {
    (void)data;
    Editor editor = {module, host((SpvfStr)SPVF_STR(SPVF_IR_TABLE_NAME)).data};
    uint32_t stand_in = (uint32_t)options.data[0].integer;
    for (SpvfId function = view(editor, SPVF_SECTION_FUNCTIONS).first_child; function;
         function = view(editor, function).next) {
        /* It has an instruction that the host does not know, so any edit of it would fail the module. */
        if (view(editor, function).flags & SPVF_FLAG_FROZEN) {
            continue;
        }
        for (SpvfId block = view(editor, function).first_child; block; block = view(editor, block).next) {
            for (SpvfId id = view(editor, block).first_child; id; id = view(editor, id).next) {
                uint32_t op = view(editor, id).op;
                if ((op == OpUDiv || op == OpUMod) && !guard(editor, id, stand_in)) {
                    return SPVF_STATUS_FAILED;
                }
            }
        }
    }
    return SPVF_STATUS_DONE;
}

static const SpvfOptionDescriptor options[] = {{
    .name = SPVF_STR("divisor"),
    .help = SPVF_STR("What to divide by instead of zero."),
    .kind = SPVF_OPTION_KIND_INTEGER,
    .default_value.integer = 1,
    .min = 1,
    .max = 127,
}};

static const SpvfPassDescriptor passes[] = {{
    .name = SPVF_STR("guard-division"),
    .help = SPVF_STR("Gives unsigned division by zero a defined result."),
    .options = SPVF_SLICE(options),
    .preserves = SPVF_PRESERVES_CONTROL_FLOW,
    .run = guard_division,
}};

/* Each of the host's tables that a pass uses. */
static const SpvfRequirement requirements[] = {{SPVF_STR(SPVF_IR_TABLE_NAME), SPVF_LAYOUT_OF(SpvfIrTable)}};

static const SpvfPluginTable plugin = {
    SPVF_STR("example-c"), SPVF_STR("1.0"), SPVF_SLICE(requirements), SPVF_SLICE(passes),
};

static SpvfTable query(SpvfStr name) {
    bool is_ours = name.len == strlen(SPVF_PLUGIN_TABLE_NAME) && !memcmp(name.data, SPVF_PLUGIN_TABLE_NAME, name.len);
    return is_ours ? (SpvfTable){&plugin, SPVF_LAYOUT_OF(SpvfPluginTable)} : (SpvfTable){0};
}

SpvfQuery spvforge_plugin_entry(SpvfQuery host_query) {
    host = host_query;
    return query;
}
