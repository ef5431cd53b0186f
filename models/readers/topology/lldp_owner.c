#include "models/readers/topology/lldp_owner.h"

#include "models/parsing/names.h"
#include "models/readers/topology/lldp.h"

#include <ctype.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define BLANKS " \t"

/* "dumps/leaf1.lldp.txt", "lldp-leaf1.json" and "leaf1/lldp.txt" all give leaf1. */
lldp_owner lldp_owner_of_file(const char *path)
{
    const char *const *noise = KEYS("txt", "json", "log", "out", "gz", "lldp", "lldpctl", "show", "table",
                                    "neighbors", "neighbours");
    const char *end = path + strlen(path), *first = NULL, *last = NULL;
    lldp_owner owner = {0};
    for (const char *start; !first && end > path; end = start - (start > path)) {
        for (start = end; start > path && start[-1] != '/';)
            start--;
        for (const char *word = start; word < end; word += strcspn(word, "._- /") + 1) {
            SET_TEXT(owner.name, "%.*s", (int)strcspn(word, "._- /"), word);
            if (*owner.name && names_find(noise, owner.name) < 0) {
                first = first ? first : word;
                last = word + strcspn(word, "._- /");
            }
        }
    }
    SET_TEXT(owner.name, "%.*s", first ? (int)(last - first) : 6, first ? first : "switch");
    return owner;
}

static bool take_name(const char *name, lldp_owner *owner)
{
    SET_TEXT(owner->name, "%.*s", (int)strspn(name, NAME_LETTERS), name);
    return isalnum((unsigned char)*name);
}

static const char *next_word(const char *at)
{
    at += strcspn(at, BLANKS);
    return at + strspn(at, BLANKS);
}

/* "ops@jump:~$ ssh -l admin leaf1 show lldp table", with the prompt or without. */
static bool is_ssh_command(const char *line, lldp_owner *owner)
{
    const char *mark = strpbrk(line, "#>$%+"), *word = mark ? mark + 1 + strspn(mark + 1, BLANKS) : line;
    while (*word && strncmp(word, "ssh ", strlen("ssh ")) != 0)
        word = mark ? next_word(word) : "";
    for (word = next_word(word); *word == '-'; word = next_word(word)) {
        const size_t flags = 1 + strcspn(word + 1, "BbcDEeFIiJLlmOoPpQRSWw" BLANKS); /* those take a value */
        if (isalpha((unsigned char)word[flags]) && strchr(BLANKS, word[flags + 1]))
            word = next_word(word);
    }
    const size_t user = strcspn(word, "@" BLANKS);
    return take_name(word[user] == '@' ? word + user + 1 : word, owner);
}

/* "admin@leaf1:~$ show lldp table" or "leaf1#show lldp neighbors". */
static bool is_prompt(const char *line, lldp_owner *owner)
{
    const size_t user = strspn(line + (*line == '['), NAME_LETTERS) + (*line == '[');
    const char *name = line[user] == '@' ? line + user + 1 : line, *rest = name + strspn(name, NAME_LETTERS),
               *mark = strpbrk(rest, "#>$");
    if (!mark || !strcasestr(mark, "lldp") || (name == line && !strchr("#>(", *rest)) ||
        !take_name(name, owner))
        return false;
    owner->is_sure = !cabling_is_factory_name(owner->name);
    return true;
}

/* "==> leaf1.txt <==" or "### leaf1". */
static bool is_banner(const char *line, lldp_owner *owner)
{
    const char *name = line + strspn(line, "=#>*-" BLANKS), *rest = name + strspn(name, NAME_LETTERS "/");
    char path[LLDP_LINE_BYTES];
    if (rest == name || !strchr("=#*-", *line) || rest[strspn(rest, "=#<*-:" BLANKS)])
        return false;
    SET_TEXT(path, "%.*s", (int)(rest - name), name);
    *owner = lldp_owner_of_file(path);
    return true;
}

/* "leaf1 | CHANGED | rc=0 >>". */
static bool is_ansible_header(const char *line, lldp_owner *owner)
{
    const char *bar = next_word(line), *outcome = next_word(bar);
    char word[16];
    SET_TEXT(word, "%.*s", (int)strcspn(outcome, "!" BLANKS), outcome);
    return *bar == '|' && names_find(KEYS("changed", "success", "failed", "unreachable"), word) >= 0 &&
           take_name(line, owner);
}

bool lldp_names_owner(const char *line, bool is_between_rules, lldp_owner *owner)
{
    *owner = (lldp_owner){0};
    if (is_between_rules && !line[strspn(line, NAME_LETTERS)]) /* as clush and dshbak write it */
        return take_name(line, owner);
    return is_ssh_command(line, owner) || is_banner(line, owner) || is_ansible_header(line, owner) ||
           is_prompt(line, owner);
}

size_t lldp_prefix_length(const char *line, lldp_owner *owner)
{
    const char *rest = line + strspn(line, NAME_LETTERS), *bar = rest + strspn(rest, BLANKS);
    *owner = (lldp_owner){0};
    if (!take_name(line, owner) || (*rest != ':' && *bar != '|'))
        return 0;
    return (size_t)(bar + 1 + (bar[1] == ' ') - line);
}
