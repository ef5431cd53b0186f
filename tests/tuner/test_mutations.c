/* Every parser on seeded mutations of its sample, and on what the fuzzers found. */
#include "common/random.h"
#include "models/readers/catalog/catalog.h"
#include "tests/support/parsers.h"
#include "tests/support/scratch.h"

enum { MUTANTS = 250, MOST_BYTES = 4096 };

static status feed(const parser *chosen, const char *bytes, size_t length)
{
    said.text[0] = '\0';
    const status code = chosen->feed(chosen, (const uint8_t *)bytes, length, &said);
    if (code != STATUS_OK && (!*said.text || strstr(said.text, "out of memory")))
        fail_at(__FILE__, __LINE__, "%s: status %d, '%s', for: %.*s", chosen->sample, code, said.text,
                (int)length, bytes);
    return code;
}

/* Replaces a short run of bytes with a troublesome word, another part of the text, or nothing. */
static size_t mutate(char *text, size_t length, random_stream *random)
{
    static const char *const words[] = {"",   "",  "0", "-1", "1e308", "nan",  "4294967296", "\n",
                                        "\"", "[", "}", ",",  " ",     "\xFF", "|",          "*a"};
    const size_t at = (size_t)random_below(random, (int)length + 1),
                 from = (size_t)random_below(random, (int)length + 1);
    const size_t removed = (size_t)random_below(random, (int)fmin(6, (double)(length - at)) + 1);
    const char *word = random_below(random, 4) > 0
                           ? words[random_below(random, COUNT_OF(words))]
                           : formatted("%.*s", (int)fmin(40, (double)(length - from)), text + from);
    const size_t added = strlen(word);
    memmove(text + at + added, text + at + removed, length - at - removed);
    for (size_t i = 0; i < added; i++)
        text[at + i] = word[i];
    return length + added - removed;
}

TEST(a_mutant_is_read_or_refused_with_a_reason)
{
    random_stream random = random_open(1, 0);
    for (const parser *each = parsers; each->sample; each++) {
        size_t length;
        const char *sample = read_whole(formatted(SOURCE_FOLDER "/tests/samples/%s", each->sample), &length);
        require(length < MOST_BYTES / 2);
        assert_ok(feed(each, sample, length));
        int refused_count = 0;
        for (int m = 0; m < MUTANTS; m++) {
            char text[MOST_BYTES];
            size_t mutant_length = length;
            memcpy(text, sample, length);
            for (int changes = 1 + m % 3; changes > 0; changes--)
                mutant_length = mutate(text, mutant_length, &random);
            refused_count += feed(each, text, mutant_length) != STATUS_OK;
        }
        assert_between(refused_count, 1, MUTANTS - 1);
    }
}

static const file_format *format_of_sample(const char *sample)
{
    file_set files = {0};
    text_file file;
    assert_ok(files_read(&files, NULL, formatted(SOURCE_FOLDER "/tests/samples/%s", sample), &file, &said));
    const file_format *format = format_of(&file);
    files_release(&files);
    return format;
}

TEST(every_reader_is_fed_a_sample)
{
    for (const file_format *const *format = readable_formats; *format; format++) {
        const parser *each = parsers;
        while (each->sample && format_of_sample(each->sample) != *format)
            each++;
        if (!each->sample)
            fail_at(__FILE__, __LINE__, "no sample in parsers.c is taken for %s", (*format)->name);
    }
}

/* Loops over empty lists once did arithmetic on NULL, which Clang's sanitizer found. */
TEST(an_empty_file_is_handled)
{
    for (const parser *each = parsers; each->sample; each++)
        (void)feed(each, "", 0);
    const LIST_OF(int) empty = {0};
    assert_null(LIST_END(&empty));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_mutant_is_read_or_refused_with_a_reason),
        IN_SCRATCH(every_reader_is_fed_a_sample),
        IN_SCRATCH(an_empty_file_is_handled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
