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

TEST(a_snapshot_brings_back_every_byte_and_forgets_later_pieces)
{
    arena memory = {0};
    int *small = ARENA_NEW(&memory, int, 4), *large = ARENA_NEW(&memory, int, 100000);
    require(small && large);
    small[3] = large[99999] = 7;
    arena_snapshot snapshot;
    require(arena_save(&memory, &snapshot));
    int *later = ARENA_NEW(&memory, int, 4);
    require(later && ARENA_NEW(&memory, int, 100000));
    small[3] = large[99999] = later[0] = 8;
    assert_null(arena_take(&memory, SIZE_MAX / 2, 4));

    arena_restore(&memory, &snapshot);
    assert_true(small[3] == 7 && large[99999] == 7 && !memory.exhausted);
    later = ARENA_NEW(&memory, int, 4);
    require(later);
    assert_int_equal(later[0], 0);
    arena_release(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_zeroed_aligned_and_apart),
        cmocka_unit_test(an_impossible_size_marks_the_arena),
        cmocka_unit_test(a_list_keeps_its_items_as_it_grows),
        cmocka_unit_test(a_snapshot_brings_back_every_byte_and_forgets_later_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
