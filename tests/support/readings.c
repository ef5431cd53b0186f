#include "tests/support/readings.h"

const text_file *file_of(const char *text)
{
    text_file *file = ARENA_NEW(&test_memory, text_file, 1);
    require(file);
    *file = (text_file){.path = "input", .text = text};
    return file;
}

const text_file *sample_file(const char *name)
{
    return file_of(read_whole(formatted(SOURCE_FOLDER "/tests/samples/%s", name), NULL));
}

reading *new_reading(void)
{
    reading *found = ARENA_NEW(&test_memory, reading, 1);
    require(found);
    found->noticed.memory = &test_memory;
    return found;
}

const reading *reading_of(const file_format *format, const text_file *file)
{
    reading *found = new_reading();
    assert_true(format->recognises(file));
    assert_ok(format_read(format, file, found, &said));
    return found;
}

double setting_found(const reading *found, setting_id id, port_class ports)
{
    for (const found_setting *each = found->settings.items; each < LIST_END(&found->settings); each++)
        if (each->id == id && each->tier == ports.tier && each->speed_bps == ports.speed_bps)
            return each->value;
    return NAN;
}
