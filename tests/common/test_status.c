#include "tests/support/check.h"

TEST(a_message_is_built_from_both_ends)
{
    message_set(&said, "%s", "cause");
    message_prepend(&said, "file:%d: ", 3);
    message_append(&said, "; expected %d", 4);
    assert_string_equal(said.text, "file:3: cause; expected 4");
}

TEST(a_message_holds_no_control_characters_and_is_cut_to_fit)
{
    message_set(&said, "a%sb", "\033[2J\n");
    assert_string_equal(said.text, "a?[2J?b");
    message_append(&said, "%2000s", "");
    message_prepend(&said, "first");
    assert_int_equal(strlen(said.text), sizeof said.text - 1);
    assert_memory_equal(said.text, "firsta?", 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_is_built_from_both_ends),
        cmocka_unit_test(a_message_holds_no_control_characters_and_is_cut_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
