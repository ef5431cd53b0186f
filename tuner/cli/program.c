#include "tuner/cli/program.h"

#include "models/parsing/names.h"
#include "tuner/cli/commands.h"
#include "tuner/cli/terminal.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>

static const command *const commands[] = {
    &init_command,        &inspect_command,  &calibrate_command, &simulate_command,    &explain_command,
    &compare_command,     &tune_command,     &resume_command,    &trials_command,      &report_command,
    &confirm_command,     &export_command,   &pull_command,      &push_command,        &rollback_command,
    &verify_command,      &snapshot_command, &diagnose_command,  &adapt_train_command, &adapt_serve_command,
    &adapt_replay_command};

static const int exit_codes[] = {[STATUS_OK] = 0,
                                 [STATUS_FAILED] = 1,
                                 [STATUS_STALLED] = 1,
                                 [STATUS_BAD_INPUT] = 2,
                                 [STATUS_INTERRUPTED] = EXIT_INTERRUPTED};

static void print_overview(void)
{
    puts("Usage: rocetune COMMAND [OPTION]...\n\n"
         "Tunes ECN, DCQCN and communication scheduling for training jobs on RoCE fabrics, by simulation.\n");
    for (int i = 0; i < COUNT_OF(commands); i++)
        printf("  %-13s %s\n", commands[i]->name, commands[i]->summary);
    puts(
        "\n'rocetune COMMAND --help' lists a command's options, and 'rocetune --version' prints the version.\n"
        "Exit status: 0 done, 1 failed while running, 2 bad usage or input, 130 interrupted.");
}

/* A name may be two words. Sets how many it took. */
static status find_command(char *const *words, const command **found, int *word_count, message *why)
{
    const char *names[COUNT_OF(commands) + 1] = {0};
    const size_t length = strlen(words[0]);
    message family = {""};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        names[i] = commands[i]->name;
        if (strncmp(names[i], words[0], length) == 0 && names[i][length] == ' ')
            message_append(&family, "%s'rocetune %s'", *family.text ? ", " : "", names[i]);
    }
    *word_count = *family.text ? 2 : 1;
    if (*family.text && (!words[1] || words[1][0] == '-'))
        return BAD_INPUT(why, "expected one of %s", family.text);
    char name[96];
    int index;
    text_format(name, sizeof name, "%s%s%s", words[0], *family.text ? " " : "", *family.text ? words[1] : "");
    TRY(names_choose(names, name, "command", &index, why));
    *found = commands[index];
    return STATUS_OK;
}

/* For "rocetune adapt --help". False if no command begins with the word. */
static bool print_family_help(const char *word)
{
    int count = 0;
    for (int i = 0; i < COUNT_OF(commands); i++)
        if (strncmp(commands[i]->name, word, strlen(word)) == 0 && commands[i]->name[strlen(word)] == ' ') {
            printf("%s", count++ ? "\n" : "");
            options_print_help(commands[i]);
        }
    return count > 0;
}

static bool is_help(const char *word)
{
    return word && names_find(KEYS("--help", "-h", "help"), word) >= 0;
}

static status run_command(const command *chosen, char *const *words, const worker_pool *ranks, message *why)
{
    arguments given;
    status code = options_parse(chosen, words, &given, why);
    given.ranks = ranks;
    if (code == STATUS_OK && is_given(&given, OPTION_HELP))
        options_print_help(chosen);
    else if (code == STATUS_OK)
        code = chosen->run(&given, why);
    arena_release(&given.memory);
    return code;
}

/* `words` follow the program's name. */
static status dispatch(char *const *words, const worker_pool *ranks, message *why)
{
    if (!words[0])
        return BAD_INPUT(why, "expected a command; see 'rocetune --help'");
    const bool wants_help = is_help(words[0]),
               names_only_a_word = wants_help ? words[1] && !words[2] : is_help(words[1]);
    int word_count;
    const command *chosen;
    if (strcmp(words[0], "--version") == 0) {
        printf("rocetune %s\n", ROCETUNE_VERSION);
    } else if (wants_help && !words[1]) {
        print_overview();
    } else if (!names_only_a_word || !print_family_help(words[wants_help])) {
        TRY(find_command(words + wants_help, &chosen, &word_count, why));
        if (!wants_help)
            return run_command(chosen, words + word_count, ranks, why);
        options_print_help(chosen);
    }
    return STATUS_OK;
}

/* Every simulation frees all its memory. Without this, glibc would hand it back to the kernel each time, and
 * the next would spend longer in page faults than on a small case itself. It is only a hint. */
void program_keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    (void)mallopt(M_TRIM_THRESHOLD, 1 << 30);
    (void)mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

int program_run(char *const *words, const worker_pool *ranks)
{
    message why;
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a failed write, like a full disk */
    terminal_catch_interrupts();
    status code = dispatch(words, ranks, &why);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == STATUS_OK)
        code = FAIL(STATUS_FAILED, &why, "cannot write the output: %s", strerror(errno));
    if (code != STATUS_OK)
        terminal_say("%s", why.text);
    return exit_codes[code];
}
