/* A table of fields, in both directions. */
#include "tests/support/values.h"
#include "tuner/json/form.h"

typedef enum { RED, GREEN } colour;

typedef struct {
    double x;
    colour shade;
} point;

typedef struct {
    const char *name, *remark;
    int count;
    uint64_t seed;
    bool is_open;
    double weight, spare;
    const point *centre, *corner;
    LIST_OF(point) points, extras;
} shape;

static const char *const colour_names[] = {"red", "green"};
static const json_form colour_form = WORD_FORM(colour, colour_names, COUNT_OF(colour_names));

static const json_field point_fields[] = {
    {"x", SCALAR(point, x)}, {"shade", IN_PLACE(point, shade, colour_form)}, {0}};
static const json_form point_form = STRUCT_FORM(point, point_fields);

static const json_field shape_fields[] = {{"name", SCALAR(shape, name)},
                                          {"remark", SCALAR(shape, remark), .is_optional = true},
                                          {"count", SCALAR(shape, count)},
                                          {"seed", SCALAR(shape, seed)},
                                          {"open", SCALAR(shape, is_open)},
                                          {"weight", IN_PLACE(shape, weight, real_form)},
                                          {"spare", SCALAR(shape, spare), .is_optional = true},
                                          {"centre", BY_POINTER(shape, centre, point_form)},
                                          {NULL, BY_POINTER(shape, corner, point_form)},
                                          {"points", IN_LIST(shape, points, point_form)},
                                          {"extras", IN_LIST(shape, extras, point_form), .is_optional = true},
                                          {0}};
static const json_form shape_form = STRUCT_FORM(shape, shape_fields);

static shape read_shape(const char *text)
{
    shape read;
    memset(&read, 0xFF, sizeof read);
    assert_ok(form_read(&shape_form, text, &read, &test_memory, &said));
    return read;
}

static const char *written(const shape *value)
{
    const char *text;
    assert_ok(write_json(form_encode(&shape_form, value), EXACT_DIGITS, &test_memory, &text, &said));
    return text;
}

TEST(every_kind_of_field_comes_back_as_it_was)
{
    point points[] = {{0.1, GREEN}, {-3, RED}};
    const shape whole = {"a",  "b",        -7,         1ULL << 62,     true,          2,
                         0.25, &points[1], &points[0], {points, 2, 2}, {points, 0, 0}};
    const shape read = read_shape(written(&whole));
    assert_string_equal(read.name, "a");
    assert_string_equal(read.remark, "b");
    assert_true(read.count == -7 && read.seed == whole.seed && read.is_open);
    assert_true(read.weight == 2 && read.spare == 0.25);
    assert_true(read.centre->x == -3 && read.centre->shade == RED);
    assert_true(read.corner->x == 0.1 && read.corner->shade == GREEN);
    assert_true(read.points.count == 2 && read.points.items[0].x == 0.1 && read.points.items[1].x == -3);
    assert_true(read.extras.items && read.extras.count == 0);
    assert_string_equal(written(&read), written(&whole));
}

TEST(what_is_absent_is_null_or_left_out)
{
    assert_string_equal(
        written(&(shape){.weight = 1, .spare = NAN}),
        "{\"name\":null,\"count\":0,\"seed\":0,\"open\":false,\"weight\":1.0,\"centre\":null,\"points\":[]}");
}

TEST(what_is_missing_or_of_another_kind_is_absent)
{
    static const char *const texts[] = {
        "{}", "[]",
        "{\"name\": 1, \"remark\": [], \"count\": \"2\", \"open\": 1, \"weight\": {}, \"centre\": 3, \"points\": {}}"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const shape read = read_shape(texts[i]);
        assert_string_equal(read.name, "");
        assert_true(!read.remark && !read.centre && !read.corner && !read.points.items && !read.extras.items);
        assert_true(read.count == 0 && read.seed == 0 && !read.is_open && read.points.count == 0);
        assert_true(isnan(read.weight) && isnan(read.spare));
    }
}

TEST(a_word_or_a_count_that_the_type_cannot_hold_is_refused)
{
    shape read;
    assert_refused(
        form_read(&shape_form, "{\"points\": [{\"shade\": \"mauve\"}]}", &read, &test_memory, &said),
        "mauve");
    assert_int_equal(form_read(&shape_form, "{\"count\": 4294967296}", &read, &test_memory, &said),
                     STATUS_BAD_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_VALUES(every_kind_of_field_comes_back_as_it_was),
        WITH_VALUES(what_is_absent_is_null_or_left_out),
        WITH_VALUES(what_is_missing_or_of_another_kind_is_absent),
        WITH_VALUES(a_word_or_a_count_that_the_type_cannot_hold_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
