/* Stands between the host and the library REAL, and hides `records/1` as a later host might. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "spvforge.h"

static SpvfQuery host;

static SpvfTable query(SpvfStr name) {
    if (name.len != strlen(SPVF_RECORDS_TABLE_NAME) || memcmp(name.data, SPVF_RECORDS_TABLE_NAME, name.len)) {
        return host(name);
    }
    fputs("hidden\n", stderr);
    return (SpvfTable){0};
}

SpvfQuery spvforge_plugin_entry(SpvfQuery host_query) {
    host = host_query;
    return ((SpvfEntry)dlsym(dlopen(REAL, RTLD_NOW), SPVF_ENTRY_SYMBOL))(query);
}
