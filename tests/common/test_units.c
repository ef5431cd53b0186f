#include "common/random.h"
#include "common/units.h"
#include "tests/support/check.h"

TEST(quantities_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        unit_kind kind;
        double value;
    } cases[] = {
        {"4MB", UNIT_BYTES, 4e6},    {"4MiB", UNIT_BYTES, 4194304},  {"1.5 KB", UNIT_BYTES, 1500},
        {"1500", UNIT_BYTES, 1500},  {"2GiB", UNIT_BYTES, 0x1p31},   {"400Gbps", UNIT_RATE, 400e9},
        {"400G", UNIT_RATE, 400e9},  {"400 Gb/s", UNIT_RATE, 400e9}, {"40Mbps", UNIT_RATE, 40e6},
        {"1us", UNIT_TIME, 1e-6},    {"0.001ms", UNIT_TIME, 1e-6},   {"250ns", UNIT_TIME, 250e-9},
        {"20%", UNIT_FRACTION, 0.2}, {"0.2", UNIT_FRACTION, 0.2},    {"1e3", UNIT_COUNT, 1000},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        double value;
        assert_ok(units_parse(cases[i].text, cases[i].kind, &value, &said));
        assert_near(value, cases[i].value, 1e-15);
    }
}

TEST(what_is_not_a_quantity_is_refused_and_quoted)
{
    static const struct {
        const char *text;
        unit_kind kind;
    } cases[] = {{"100", UNIT_RATE},     {"5", UNIT_TIME},     {"4 parsecs", UNIT_BYTES},
                 {"1.5", UNIT_COUNT},    {"nan", UNIT_NUMBER}, {"inf", UNIT_BYTES},
                 {"1e999", UNIT_NUMBER}, {"0x10", UNIT_COUNT}, {"5us", UNIT_BYTES}};
    double value;
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(units_parse(cases[i].text, cases[i].kind, &value, &said), cases[i].text);
    assert_refused(units_parse_within("3KB", UNIT_BYTES, 0, 2000, &value, &said), "2KB");
}

TEST(exact_text_reads_back_as_the_same_size)
{
    random_stream random = random_open(1, 0);
    for (int i = 0; i < 2000; i++) {
        const double unit = (const double[]){1, 1000, 1024, 1e6, 1 << 20}[random_below(&random, 5)];
        const double bytes = unit * floor(pow(10, 6 * random_unit(&random)));
        double again;
        assert_ok(units_parse(units_exact(bytes, UNIT_BYTES).text, UNIT_BYTES, &again, &said));
        assert_exactly(again, bytes);
    }
}

TEST(rounded_text_has_four_digits)
{
    assert_string_equal(units_rounded(1572864, UNIT_BYTES).text, "1.573 MB");
    assert_string_equal(units_rounded(0.0123456, UNIT_TIME).text, "12.35 ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_are_read_as_people_write_them),
        cmocka_unit_test(what_is_not_a_quantity_is_refused_and_quoted),
        cmocka_unit_test(exact_text_reads_back_as_the_same_size),
        cmocka_unit_test(rounded_text_has_four_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
