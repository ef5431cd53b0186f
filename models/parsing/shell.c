#include "models/parsing/shell.h"

#include "common/units.h"
#include "models/parsing/names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VARIABLES = 1000, DEEPEST_USE = 8 };

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct {
    const char *name, *value;
    shell_certainty certainty;
} variable;

typedef struct {
    int used, holder; /* variables; the second may be -1 */
    bool is_in_branch;
} variable_use;

typedef struct {
    arena *memory;
    LIST_OF(variable) variables;
    LIST_OF(variable_use) uses;
    const char *at;
    int line, depth; /* of ifs and cases */
    bool begins_command, is_test, follows_test;
    int holder, brackets; /* of the assignment under way, or -1 */
    char quote;           /* that is open in it */
} shell;

static bool is_in_branch(const shell *self)
{
    return self->depth > 0 || self->follows_test;
}

static variable *find_variable(const shell *self, const char *name, size_t length)
{
    for (variable *each = self->variables.items; each < LIST_END(&self->variables); each++)
        if (strncmp(each->name, name, length) == 0 && each->name[length] == '\0')
            return each;
    return NULL;
}

/* ---- Expansion ---- */

/* A number or a variable; NaN if it is neither. */
static double read_operand(const shell *self, const char **at)
{
    *at += strspn(*at, " ${");
    const size_t length = strspn(*at, NAME_LETTERS);
    const variable *named = find_variable(self, *at, length);
    const char *digits = named ? named->value : *at;
    char *end;
    const double value = (double)strtoll(digits, &end, 10);
    const bool is_number = end > digits && end == digits + (named ? strlen(digits) : length);
    *at += length;
    *at += strspn(*at, " }");
    return is_number ? value : NAN;
}

/* Sums of products, without brackets, up to `end`. */
static double calculate(const shell *self, const char *at, const char *end)
{
    double sum = 0, product = read_operand(self, &at);
    while (at < end && strchr("+-*/", *at)) {
        const char sign = *at++;
        const double operand = read_operand(self, &at);
        sum += sign == '+' || sign == '-' ? product : 0;
        product = sign == '*'   ? product * operand
                  : sign == '/' ? trunc(product / operand)
                  : sign == '-' ? -operand
                                : operand;
    }
    return at == end ? sum + product : NAN;
}

/* Past the bracket that closes the one at `open`, or at the end of the line. */
static const char *skip_brackets(const char *open)
{
    int depth = 0;
    do
        depth += (*open == '(' || *open == '{') - (*open == ')' || *open == '}');
    while (*++open && *open != '\n' && depth > 0);
    return open;
}

/* $NAME, ${NAME}, ${NAME:-FALLBACK} and $((ARITHMETIC)). Anything else stays as it is written. */
static void expand(shell *self, message *word)
{
    const char *start = self->at, *name = start + 1 + (start[1] == '{');
    const size_t length = strspn(name, NAME_LETTERS);
    const char *end = self->at =
        start[1] == '{' || start[1] == '(' ? skip_brackets(start + 1) : name + length;
    const variable *named = find_variable(self, name, length);
    const char *fallback = name + length + (name[length] == ':');
    const bool has_fallback = start[1] == '{' && (*fallback == '-' || *fallback == '=') && end > fallback + 1;
    const double number = strncmp(start, "$((", 3) == 0 ? calculate(self, start + 3, end - 2) : NAN;
    if (named)
        (void)LIST_PUSH(
            self->memory, &self->uses,
            (variable_use){(int)(named - self->variables.items), self->holder, is_in_branch(self)});
    if (isfinite(number)) {
        message_append(word, "%.0f", number);
    } else if (named && (has_fallback ? *named->value || name[length] != ':' : end <= name + length + 1)) {
        message_append(word, "%s", named->value);
    } else if (has_fallback) {
        fallback += 1 + strspn(fallback + 1, "\"'");
        message_append(word, "%.*s", (int)lesser((double)strcspn(fallback, "\"'}\n"), sizeof word->text),
                       fallback);
    } else {
        message_append(word, "%.*s", (int)lesser((double)(end - start), sizeof word->text), start);
    }
}

/* ---- Words ---- */

/* The variable of a word that begins "NAME=" or "NAME+=", which is added if it is new; or -1. */
static int assigned_variable(shell *self, const char *word)
{
    const size_t length = strspn(word, NAME_LETTERS);
    if (length == 0 || isdigit((unsigned char)*word) || word[length + (word[length] == '+')] != '=')
        return -1;
    const variable *known = find_variable(self, word, length);
    if (known)
        return (int)(known - self->variables.items);
    const variable added = {arena_copy_text(self->memory, word, length), "", SHELL_UNUSED};
    return added.name && self->variables.count < MAX_VARIABLES &&
                   LIST_PUSH(self->memory, &self->variables, added)
               ? self->variables.count - 1
               : -1;
}

/* A value that only a branch gives is not settled, unless the variable had it already. Flags count where they
 * are written, and not again where their variable is used. */
static void assign(shell *self, variable *own, const char *word)
{
    const char *value = strstr(word, "--") ? "" : strchr(word, '=') + 1;
    if (is_in_branch(self) && strcmp(own->value, value) != 0)
        value = arena_format(self->memory, "$%s", own->name);
    own->value = value ? value : "";
}

/* Quotes keep a plain value whole. Those around flags or assignments are only noted. */
static void read_quote(shell *self, message *word)
{
    const char mark = *self->at++, *end = self->at + strcspn(self->at, mark == '"' ? "\"\n" : "'\n");
    const size_t length = (size_t)(end - self->at);
    if (self->quote == mark || *end != mark || memchr(self->at, '=', length) ||
        memmem(self->at, length, "--", 2)) {
        self->quote = self->quote == mark || self->holder < 0 ? '\0' : self->quote ? self->quote : mark;
        return;
    }
    while (self->at < end)
        if (*self->at == '$' && mark == '"')
            expand(self, word);
        else
            message_append(word, "%c", *self->at++);
    self->at += *self->at == mark;
}

/* In NCCL's lists a semicolon comes before a name and a colon, as no command begins. */
static bool ends_word(const char *at)
{
    return strchr(" \t\n;()\\", *at) &&
           !(*at == ';' && isalpha((unsigned char)at[1]) && at[1 + strspn(at + 1, NAME_LETTERS)] == ':');
}

static void read_word(shell *self, message *word)
{
    while (!ends_word(self->at)) {
        const size_t plain = strcspn(self->at + 1, " \t\n;()\\$\"'") + 1;
        if (*self->at == '$') {
            expand(self, word);
        } else if (*self->at == '"' || *self->at == '\'') {
            read_quote(self, word);
        } else {
            message_append(word, "%.*s", (int)lesser((double)plain, sizeof word->text), self->at);
            self->at += plain;
        }
    }
}

static void follow_branches(shell *self, const char *word)
{
    if (self->begins_command) {
        self->depth += (names_find(KEYS("if", "case"), word) >= 0) -
                       (self->depth > 0 && names_find(KEYS("fi", "esac"), word) >= 0);
        self->is_test |= names_find(KEYS("[", "[[", "test"), word) >= 0;
    }
    self->follows_test |= self->is_test && names_find(KEYS("&&", "||"), word) >= 0;
    self->begins_command = names_find(KEYS("then", "else", "do", "{"), word) >= 0;
}

/* Past the character that ended a word. */
static void pass_break(shell *self)
{
    const char mark = *self->at;
    self->at += mark != '\0';
    self->brackets += self->holder >= 0 ? (mark == '(') - (mark == ')') : 0;
    if (self->brackets <= 0 && !self->quote && mark != '\\') {
        self->holder = -1;
        self->brackets = 0;
    }
    const bool is_continued = mark == '\\' && *self->at == '\n';
    self->at += is_continued;
    self->line += mark == '\n' || is_continued;
    if ((mark == '\n' || mark == ';') && self->holder < 0) {
        self->begins_command = true;
        self->is_test = self->follows_test = false;
    }
}

static shell_certainty certainty_of(const shell *self, int holder, bool in_branch)
{
    const shell_certainty held = holder < 0 ? SHELL_CERTAIN : self->variables.items[holder].certainty;
    return in_branch && held == SHELL_CERTAIN ? SHELL_IN_BRANCH : held;
}

static void settle_certainties(shell *self, shell_words *words)
{
    for (int round = 0; round < DEEPEST_USE; round++)
        for (const variable_use *each = self->uses.items; each < LIST_END(&self->uses); each++) {
            variable *used = &self->variables.items[each->used];
            used->certainty = (shell_certainty)greater(used->certainty,
                                                       certainty_of(self, each->holder, each->is_in_branch));
        }
    for (shell_word *word = words->items; word < LIST_END(words); word++)
        word->certainty = certainty_of(self, word->holder, word->is_in_branch);
}

status shell_read(const text_file *file, arena *memory, shell_words *words, message *why)
{
    shell self = {.memory = memory, .at = file->text, .line = 1, .begins_command = true, .holder = -1};
    for (; *self.at && !memory->exhausted; pass_break(&self)) {
        message word = {""};
        if (*self.at == '#')
            self.at = strchrnul(self.at, '\n');
        const int assigned = self.holder < 0 ? assigned_variable(&self, self.at) : -1;
        self.holder = assigned >= 0 ? assigned : self.holder;
        read_word(&self, &word);
        const char *text = *word.text ? arena_copy_text(memory, word.text, strlen(word.text)) : NULL;
        if (text && words->count == SHELL_MAX_WORDS)
            return BAD_LINE(file->path, self.line, why, "a script may have %d words", SHELL_MAX_WORDS);
        if (!text)
            continue;
        follow_branches(&self, text);
        (void)LIST_PUSH(memory, words,
                        (shell_word){text, self.line, is_in_branch(&self), .holder = self.holder});
        if (assigned >= 0 && strchr(text, '='))
            assign(&self, &self.variables.items[assigned], text);
    }
    settle_certainties(&self, words);
    return memory->exhausted ? OUT_OF_MEMORY(why) : STATUS_OK;
}
