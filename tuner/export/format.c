#include "tuner/export/format.h"

#include "tuner/text/layout.h"

static message source_text(const recommendation *advised)
{
    message text = {"today's settings"};
    if (advised->step > 0)
        message_set(&text, "%sstep %d of %d", advised->is_undoing ? "undoing " : "", advised->step,
                    advised->step_count);
    else if (advised->trial >= 0)
        message_set(&text, "%strial %d", advised->is_undoing ? "undoing " : "", advised->trial);
    else if (advised->trial == THE_ADVICE)
        message_set(&text, "%s",
                    advised->is_undoing  ? "undoing the advice"
                    : advised->is_change ? "verdict: change"
                                         : "verdict: keep");
    return text;
}

void export_print_heading(const export_request *request, const char *comment_mark, const char *subject)
{
    const recommendation *advised = request->advised;
    const message missing = recommendation_missing_steps(advised, request->steps_done);
    print_to(request->stream, "%s %s, from rocetune%s (%s%s).\n", comment_mark, subject,
             advised->study_id > 0 ? cell_of(" study %lld", (long long)advised->study_id).text : "",
             source_text(advised).text, advised->is_confirmed ? "" : "; not confirmed on packets");
    if (*missing.text)
        print_to(request->stream, "%s It is safe only after %s.\n", comment_mark, missing.text);
}
