#include "tuner/cli/commands.h"

#include "tuner/cli/output_file.h"
#include "tuner/cli/stored.h"
#include "tuner/cli/terminal.h"
#include "tuner/report/page.h"

static status write_page(study *subject, const arguments *given, message *why)
{
    const char *path = given->text[OPTION_HTML], *page;
    TRY(output_check(path, PAGE_MARK, why));
    TRY(page_of_study(subject, given->text[OPTION_DB], terminal_interrupted(), &page, why));
    return output_write(path, PAGE_MARK, output_text, page, why);
}

static status report(const arguments *given, message *why)
{
    if (is_given(given, OPTION_HTML) && is_given(given, OPTION_JSON))
        return BAD_INPUT(why, "expected --json or --html, not both");
    return with_study(given, DB_READ, is_given(given, OPTION_HTML) ? write_page : show_result, why);
}

const command report_command = {
    .name = "report",
    .summary = "print a study's result again, or write it as a page",
    .description =
        "Prints a study's result, or how far it has come. It does not disturb a run. With --html it writes one\n"
        "self-contained page with plots, for which it simulates the current and the advised settings again.",
    .options = TAKES(DB) | TAKES(STUDY) | TAKES(HTML) | TAKES(JSON),
    .run = report,
};
