#include "tuner/result/notes.h"

static const json_field note_fields[] = {{"kind", SCALAR(note, kind)}, {"text", SCALAR(note, text)}, {0}};
const json_form note_form = STRUCT_FORM(note, note_fields);

void add_note(note_taker *taken, const char *kind, const message *text)
{
    (void)LIST_PUSH(taken->memory, &taken->notes, (note){kind, kept_text(taken->memory, text->text)});
}
