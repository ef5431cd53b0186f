/* How every fallible call reports: it returns a status and, unless that is STATUS_OK, fills the caller's
 * message with one sentence for the user. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

typedef enum {
    STATUS_OK,
    STATUS_BAD_INPUT,   /* the user can mend it, and nothing was written */
    STATUS_FAILED,      /* memory, disk or a library gave out */
    STATUS_STALLED,     /* a simulation can make no more progress */
    STATUS_INTERRUPTED, /* the caller asked to stop */
} status;

typedef struct {
    char text[1024];
} message;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Text that does not fit is cut. Control characters become '?', since users' files are quoted. */
void message_set(message *why, const char *format, ...) PRINTF_LIKE(2);
void message_prepend(message *why, const char *format, ...) PRINTF_LIKE(2);
void message_append(message *why, const char *format, ...) PRINTF_LIKE(2);

/* snprintf for labels, where cutting is the right answer to a lack of room. It too makes one line. */
void text_format(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);
void text_format_list(char *text, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

#define FAIL(code, why, ...) (message_set(why, __VA_ARGS__), (status)(code))
#define BAD_INPUT(why, ...) FAIL(STATUS_BAD_INPUT, why, __VA_ARGS__)
#define OUT_OF_MEMORY(why) FAIL(STATUS_FAILED, why, "out of memory")

#define TRY(call)                       \
    do {                                \
        const status try_code = (call); \
        if (try_code != STATUS_OK)      \
            return try_code;            \
    } while (0)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
