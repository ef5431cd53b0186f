#include "tuner/devices/junos_reply.h"

#include <expat.h>
#include <string.h>

json_t *junos_reply_json(const char *reply)
{
    const char *start = *reply == '{' ? reply : strstr(reply, "\n{");
    return start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
}

typedef struct {
    junos_outcome *outcome;
    bool is_in_first_error, is_in_its_message;
} xml_reading;

static bool is_named(const char *element, const char *name)
{
    const char *colon = strchr(element, ':');
    return strcmp(colon ? colon + 1 : element, name) == 0;
}

static void start_element(void *context, const char *element, const char **attributes)
{
    (void)attributes;
    xml_reading *reading = context;
    junos_outcome *outcome = reading->outcome;
    outcome->is_committed |= is_named(element, "commit-success");
    if (is_named(element, "error") && !outcome->has_error)
        outcome->has_error = reading->is_in_first_error = true;
    reading->is_in_its_message = reading->is_in_first_error && is_named(element, "message");
}

static void end_element(void *context, const char *element)
{
    xml_reading *reading = context;
    reading->is_in_its_message = false;
    reading->is_in_first_error &= !is_named(element, "error");
}

/* Expat gives each line end as a piece of its own, and may cut a line into several. */
static void take_text(void *context, const char *text, int length)
{
    const xml_reading *reading = context;
    message *words = &reading->outcome->error;
    if (reading->is_in_its_message && (*text != '\n' || *words->text))
        message_append(words, "%.*s", length, *text == '\n' ? " " : text);
}

/* Inside one root of ours, the boundaries and headers are mere text, a part may have several elements, and no
 * document type can be declared. Only a part's own XML declaration has to be left out. */
static void parse_parts(XML_Parser parser, const char *rest)
{
    bool is_well_formed = XML_Parse(parser, "<parts>", (int)strlen("<parts>"), false) == XML_STATUS_OK;
    while (is_well_formed && rest) {
        const char *declaration = strstr(rest, "<?xml"),
                   *end = declaration ? strstr(declaration, "?>") : NULL;
        const size_t length = declaration ? (size_t)(declaration - rest) : strlen(rest);
        is_well_formed = XML_Parse(parser, rest, (int)length, false) == XML_STATUS_OK;
        rest = end ? end + strlen("?>") : NULL;
    }
    if (is_well_formed)
        (void)XML_Parse(parser, "</parts>", (int)strlen("</parts>"), true); /* the parser keeps its error */
}

status junos_reply_outcome(const char *reply, junos_outcome *outcome, message *why)
{
    *outcome = (junos_outcome){0};
    xml_reading reading = {.outcome = outcome};
    XML_Parser parser = XML_ParserCreate("UTF-8");
    if (!parser)
        return OUT_OF_MEMORY(why);
    XML_SetUserData(parser, &reading);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, take_text);
    parse_parts(parser, reply);
    const bool ran_out = XML_GetErrorCode(parser) == XML_ERROR_NO_MEMORY;
    XML_ParserFree(parser);
    for (size_t end = strlen(outcome->error.text); end > 0 && outcome->error.text[end - 1] == ' '; end--)
        outcome->error.text[end - 1] = '\0';
    return ran_out ? OUT_OF_MEMORY(why) : STATUS_OK;
}
