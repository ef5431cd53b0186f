#include "common/arena.h"
#include "tests/support/check.h"

TEST(pieces_are_zeroed_aligned_and_apart)
{
    arena memory = {0};
    for (size_t size = 0; size < 40000; size = 2 * size + 1) {
        unsigned char *piece = arena_take(&memory, size, 1);
        require(piece && (uintptr_t)piece % 32 == 0);
        for (size_t i = 0; i < size; i++)
            assert_int_equal(piece[i], 0);
        memset(piece, 0xFF, size);
        require((uintptr_t)arena_take(&memory, 1, 192) % 64 == 0);
    }
    arena_release(&memory);
}

TEST(an_impossible_size_marks_the_arena)
{
    arena memory = {0};
    assert_null(arena_take(&memory, SIZE_MAX / 2, 4));
    assert_true(memory.exhausted);
    arena_release(&memory);
}

TEST(a_list_keeps_its_items_as_it_grows)
{
    arena memory = {0};
    LIST_OF(int) squares = {0};
    for (int i = 0; i < 1000; i++)
        require(LIST_PUSH(&memory, &squares, i * i));
    for (int i = 0; i < 1000; i++)
        assert_int_equal(squares.items[i], i * i);
    arena_release(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_zeroed_aligned_and_apart),
        cmocka_unit_test(an_impossible_size_marks_the_arena),
        cmocka_unit_test(a_list_keeps_its_items_as_it_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
