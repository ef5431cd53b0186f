#include "tests/support/check.h"

#include <stdlib.h>

message said;

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vprint_error(format, values);
    va_end(values);
    print_error("\n");
    _fail(file, line);
    abort();
}

/* A line break and its indent may stand for a space. */
static bool starts_with_wrapped(const char *text, const char *part)
{
    for (; *part; part++) {
        if (*part == ' ' && *text == '\n')
            text += 1 + strspn(text + 1, " ");
        else if (*text++ != *part)
            return false;
    }
    return true;
}

/* The match is exact, unless the text names the checkout, whose path moves the places where lines wrap. */
void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    if (text && strstr(text, SOURCE_FOLDER))
        for (const char *rest = text; *rest; rest++)
            if (starts_with_wrapped(rest, part))
                return;
    fail_at(file, line, "expected '%s' in: %s", part, text ? text : "NULL");
}

void check_says(status actual, status expected, const char *const *parts, const char *file, int line)
{
    if (actual != expected)
        fail_at(file, line, "status %d, not %d with '%s': %s", actual, expected, *parts,
                actual ? said.text : "");
    for (; *parts; parts++)
        check_contains(said.text, *parts, file, line);
}

void check_between(double value, double low, double high, const char *name, const char *file, int line)
{
    if (!(value >= low && value <= high))
        fail_at(file, line, "%s is %.17g, not within %.17g to %.17g", name, value, low, high);
}

void check_near(double value, double expected, double share, const char *name, const char *file, int line)
{
    const double slack = share > 0 ? share * fabs(expected) : 0;
    check_between(value, expected - slack, expected + slack, name, file, line);
}
