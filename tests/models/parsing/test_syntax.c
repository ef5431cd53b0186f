#include "models/parsing/document.h"
#include "models/parsing/ordering.h"
#include "models/parsing/shell.h"
#include "tests/support/scratch.h"

static status parse(const char *text, document_node *root)
{
    return document_parse(&(text_file){.path = "input", .text = text}, &test_memory, root, &said);
}

TEST(a_typed_read_keeps_the_default_or_names_the_line_key_and_value)
{
    document_node root;
    double link_bps = 0, delay_s = 7;
    int count = 0;
    assert_ok(parse("link: 400G\nservers: 9\n", &root));
    assert_ok(document_quantity(&root, "link", UNIT_RATE, 0, 1e12, &link_bps, &said));
    assert_ok(document_quantity(&root, "delay", UNIT_TIME, 0, 1, &delay_s, &said));
    assert_exactly(link_bps, 400e9);
    assert_exactly(delay_s, 7);
    assert_refused(document_count(&root, "servers", 1, 8, &count, &said), "input:2: servers", "'9'");
    assert_refused(document_check_keys(&root, KEYS("link", "server"), &said), "input:2: ", "'servers'",
                   "'server'");
}

TEST(items_follow_what_they_wait_for_and_a_cycle_is_found)
{
    const dependency needs[] = {{2, 0}, {0, 1}, {1, 2}};
    ordering sorted;
    assert_ok(ordering_build(3, needs, 2, &test_memory, &sorted, &said));
    assert_int_equal(sorted.in_cycle, -1);
    assert_memory_equal(sorted.order, ((int[]){2, 0, 1}), 3 * sizeof(int));
    assert_ok(ordering_build(3, needs, 3, &test_memory, &sorted, &said));
    assert_memory_equal(sorted.blocker, ((int[]){2, 0, 1}), 3 * sizeof(int));
    assert_between(sorted.in_cycle, 0, 2);
}

TEST(a_script_fills_in_its_own_variables_and_no_others)
{
    shell_words words = {0};
    assert_ok(shell_read(&(text_file){.path = "input", .text = "TP=4\nrun ${TP} $OTHER\n"}, &test_memory,
                         &words, &said));
    require(words.count >= 2);
    assert_string_equal(LIST_END(&words)[-2].text, "4");
    assert_int_equal(LIST_END(&words)[-2].line, 2);
    assert_false(shell_is_settled(LIST_END(&words)[-1].text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_typed_read_keeps_the_default_or_names_the_line_key_and_value),
        IN_SCRATCH(items_follow_what_they_wait_for_and_a_cycle_is_found),
        IN_SCRATCH(a_script_fills_in_its_own_variables_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
