/* A plugin in plain C, with passes that behave and passes that do not. Tests build it under several
 * names, and spoil one thing at a time through the macros below. */
#include <string.h>

#include "tables.h"

#ifndef VERSION
#define VERSION "1"
#endif
#ifndef PLUGIN_TABLE_NAME
#define PLUGIN_TABLE_NAME "plugin/1"
#endif
#ifndef PLUGIN_TABLE_SIZE
#define PLUGIN_TABLE_SIZE sizeof(PluginTable)
#endif
#ifndef IR_NAME
#define IR_NAME "ir/1"
#endif
#ifndef IR_SIZE
#define IR_SIZE sizeof(IrTable)
#endif
#ifndef IR_LAYOUT_KIND
#define IR_LAYOUT_KIND 0
#endif
#ifndef SAY_NAME
#define SAY_NAME "say"
#endif
#ifndef SAY_FUNCTION
#define SAY_FUNCTION say
#endif
#ifndef SAY_OPTION_KIND
#define SAY_OPTION_KIND OPTION_TEXT
#endif
#ifndef ENTRY
#define ENTRY spvforge_plugin_entry
#endif
#ifndef QUERY
#define QUERY query
#endif

enum { OP_CONSTANT = 43 };

static Query host;

static const IrTable *ir(void) {
    return host((Slice)TEXT("ir/1")).data;
}

static void warn(Slice message) {
    const LogTable *log = host((Slice)TEXT("log/1")).data;
    log->write(LOG_WARNING, message);
}

static InstView view(Module *module, Id id) {
    InstView inst = {0};
    ir()->view(module, id, &inst);
    return inst;
}

static Id last_global(Module *module) {
    return view(module, SECTION_GLOBALS).last_child;
}

#define PASS(name) static uint32_t name(const void *data, Module *module, Slice options)

PASS(say) {
    warn(((const OptionValue *)options.data)->text);
    return DONE;
}

PASS(shrink) {
    Id last = last_global(module);
    if (view(module, last).op == OP_CONSTANT && ir()->use_count(module, last) == 0) {
        ir()->remove(module, last);
    }
    return DONE;
}

PASS(tell_changes) {
    bool changed = ir()->changed_since_last_run(module, SECTION_FUNCTIONS);
    warn(changed ? (Slice)TEXT("new") : (Slice)TEXT("seen"));
    return DONE;
}

PASS(refuse_constants) {
    if (view(module, last_global(module)).op != OP_CONSTANT) {
        return DONE;
    }
    ir()->fail(module, last_global(module), (Slice)TEXT("constants are not welcome"));
    return FAILED;
}

PASS(stale_handle) {
    Id last = last_global(module);
    ir()->remove(module, last);
    ir()->remove(module, last);
    return DONE;
}

PASS(made_up_handle) {
    view(module, 0x7fffffff);
    return DONE;
}

PASS(remove_first_type) {
    ir()->remove(module, view(module, SECTION_GLOBALS).first_child);
    return DONE;
}

PASS(remove_terminator) {
    Id function = view(module, SECTION_FUNCTIONS).first_child;
    ir()->remove(module, view(module, view(module, function).last_child).last_child);
    return DONE;
}

static const OptionDescriptor text_option[] = {
    { .name = TEXT("text"), .help = TEXT("What to say."), .kind = SAY_OPTION_KIND, .fallback.text = TEXT(VERSION) },
};

static const PassDescriptor passes[] = {
    { TEXT(SAY_NAME), TEXT("Logs a warning."), ARRAY(text_option), .run = SAY_FUNCTION },
    { TEXT("shrink"), TEXT("Removes the last global if it is an unused constant."), .run = shrink },
    { TEXT("tell-changes"), .options = ARRAY(text_option), .run = tell_changes },
    { TEXT("refuse-constants"), .run = refuse_constants },
    { TEXT("stale-handle"), .run = stale_handle },
    { TEXT("made-up-handle"), .run = made_up_handle },
    { TEXT("break-module"), .run = remove_first_type },
    { TEXT("claim-read-only"), .preserves = PRESERVES_EVERYTHING, .run = shrink },
    { TEXT("claim-control-flow"), .preserves = PRESERVES_CONTROL_FLOW, .run = remove_terminator },
};

static const Requirement requirements[] = {
    { TEXT(IR_NAME), { IR_SIZE, IR_LAYOUT_KIND } },
    { TEXT("log/1"), { sizeof(LogTable) } },
};

static const PluginTable plugin = { TEXT(NAME), TEXT(VERSION), ARRAY(requirements), ARRAY(passes) };

static Table query(Slice name) {
    bool is_ours = name.len == strlen(PLUGIN_TABLE_NAME) && !memcmp(name.data, PLUGIN_TABLE_NAME, name.len);
    return is_ours ? (Table){ &plugin, { PLUGIN_TABLE_SIZE } } : (Table){0};
}

Query ENTRY(Query host_query) {
    host = host_query;
    return QUERY;
}
