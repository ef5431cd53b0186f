#include "tuner/library/call.h"

status call_begin(library_call *call)
{
    call->own = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!call->own)
        return OUT_OF_MEMORY(&call->why);
    call->host = uselocale(call->own);
    return STATUS_OK;
}

rocetune_status call_end(library_call *call, status code, rocetune_message *why)
{
    if (call->own) {
        (void)uselocale(call->host); /* it fails only for what is no locale */
        freelocale(call->own);
    }
    if (why && code != STATUS_OK)
        text_format(why->text, sizeof why->text, "%s", call->why.text);
    return code == STATUS_BAD_INPUT     ? ROCETUNE_BAD_INPUT
           : code == STATUS_FAILED      ? ROCETUNE_FAILED
           : code == STATUS_INTERRUPTED ? ROCETUNE_INTERRUPTED
                                        : ROCETUNE_OK;
}

status call_status(rocetune_status code, const rocetune_message *said, message *why)
{
    if (code == ROCETUNE_OK)
        return STATUS_OK;
    return FAIL(code == ROCETUNE_BAD_INPUT     ? STATUS_BAD_INPUT
                : code == ROCETUNE_INTERRUPTED ? STATUS_INTERRUPTED
                                               : STATUS_FAILED,
                why, "%s", said->text);
}
