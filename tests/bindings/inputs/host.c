/* host FOLDER < in.spv, where FOLDER has the plugin `fixture`. It prints only "done". */
#include <assert.h>
#include <libspvforge.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static char last[1000];

static void keep(void *user, const spvforge_message *message) {
    ++*(int *)user;
    snprintf(last, sizeof last, "%s|%s", message->pass ? message->pass : "", message->text);
}

int main(int argc, char **argv) {
    static uint32_t words[4096];
    size_t count = fread(words, 4, 4096, stdin);
    int messages = 0;
    spvforge_listener listener = {.user = &messages, .on_message = keep};
    const char *flags[] = {"--plugin-dir", argv[argc - 1], "--pass=fixture/panic-on-constant"};
    spvforge_optimizer *optimizer;
    spvforge_words output;

    assert(spvforge_create(flags, 3, &listener, &optimizer) == SPVFORGE_STATUS_OK && messages == 0);
    assert(spvforge_run(optimizer, words, count, &listener, &output) == SPVFORGE_STATUS_BAD_MODULE);
    assert(messages == 1 && strstr(last, "fixture/panic-on-constant|") && strstr(last, "panicked") && !output.words);
    assert(spvforge_validate(optimizer, words, count, NULL) == SPVFORGE_STATUS_OK);
    assert(spvforge_validate(optimizer, words, count - 1, NULL) == SPVFORGE_STATUS_BAD_MODULE);
    assert(spvforge_run(NULL, words, count, &listener, &output) == SPVFORGE_STATUS_BAD_USAGE);
    assert(spvforge_run(optimizer, NULL, count, NULL, &output) == SPVFORGE_STATUS_BAD_USAGE);
    assert(spvforge_run(optimizer, words, count, NULL, NULL) == SPVFORGE_STATUS_BAD_USAGE);
    assert(spvforge_run(optimizer, NULL, 0, NULL, &output) == SPVFORGE_STATUS_BAD_MODULE);
    spvforge_free_words(&output);
    spvforge_destroy(optimizer);

    const int signals[] = {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGPIPE};
    for (size_t at = 0; at < sizeof signals / sizeof *signals; ++at) {
        void (*handler)(int) = signal(signals[at], SIG_DFL);
        assert(handler == SIG_DFL || handler == SIG_IGN);
    }
    puts("done");
    return 0;
}
