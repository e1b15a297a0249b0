/* optimise FLAGS... < in.spv > out.spv */
#include <libspvforge.h>
#include <stdio.h>
#include <stdlib.h>

static void print_message(void *user, const spvforge_message *message) {
    (void)user;
    fprintf(stderr, "%s: ", message->level == SPVFORGE_LEVEL_ERROR ? "error" : "warning");
    if (message->word) fprintf(stderr, "at word %zu: ", message->word);
    fprintf(stderr, "%s\n", message->text);
}

static uint32_t *read_words(FILE *file, size_t *count) {
    uint32_t *words = NULL;
    size_t room = 0;
    while (*count == room) {
        room = 2 * room + 1024;
        words = realloc(words, room * sizeof *words);
        if (!words) abort();
        *count += fread(words + *count, sizeof *words, room - *count, file);
    }
    return words;
}

int main(int argc, char **argv) {
    spvforge_listener listener = {.on_message = print_message};
    spvforge_optimizer *optimizer;
    spvforge_status status = spvforge_create((const char *const *)argv + 1, (size_t)argc - 1, &listener, &optimizer);
    if (status != SPVFORGE_STATUS_OK) return (int)status;

    size_t count = 0;
    uint32_t *input = read_words(stdin, &count);
    spvforge_words output;
    status = spvforge_run(optimizer, input, count, &listener, &output);
    int is_written = status == SPVFORGE_STATUS_OK &&
                     fwrite(output.words, sizeof *output.words, output.count, stdout) == output.count;

    spvforge_free_words(&output);
    free(input);
    spvforge_destroy(optimizer);
    return !is_written;
}
