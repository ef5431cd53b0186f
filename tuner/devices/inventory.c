#include "tuner/devices/inventory.h"

#include "models/fabric/fabric.h"
#include "models/parsing/ordering.h"
#include "models/readers/slurm/slurm.h"
#include "models/settings/settings.h"
#include "tuner/devices/catalog.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SHARED_KEYS                                                                                          \
    "driver", "user", "password_env", "netrc", "enable_password_env", "ca_file", "pinned_key",               \
        "client_cert", "client_key", "client_key_password_env", "timeout", "apply_timeout", "tier", "queue", \
        "speed", "profile", "profiles", "queue_buffer", "max_rounding"

static const char HASH_PREFIX[] = "sha256//",
                  BASE64_DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
enum { HASH_DIGIT_COUNT = 43 };

/* A message quotes a variable's name only if it looks like one, in case a password was written there. */
static status read_secret(const document_node *section, const char *key, const char **secret, message *why)
{
    const char *name = NULL;
    TRY(document_text(section, key, &name, why));
    if (!name)
        return STATUS_OK;
    *secret = getenv(name);
    const bool is_quotable = name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] == '\0';
    if (!*secret || !**secret)
        return BAD_NODE(document_find(section, key), why, "the environment variable %s is not set",
                        is_quotable ? name : "that this names");
    return STATUS_OK;
}

static status read_path(const document_node *section, const char *key, arena *memory, const char **path,
                        message *why)
{
    const char *given = NULL;
    TRY(document_text(section, key, &given, why));
    if (!given)
        return STATUS_OK;
    *path = files_locate(memory, section->path, given);
    if (!*path)
        return OUT_OF_MEMORY(why);
    return access(*path, R_OK) == 0
               ? STATUS_OK
               : BAD_NODE(document_find(section, key), why, "cannot open %s: %s", *path, strerror(errno));
}

/* One or more of "sha256//" and 32 bytes in base64, with semicolons between them. */
static bool are_key_hashes(const char *text)
{
    for (;; text++) {
        if (strncmp(text, HASH_PREFIX, strlen(HASH_PREFIX)) != 0)
            return false;
        text += strlen(HASH_PREFIX);
        if (strspn(text, BASE64_DIGITS) != HASH_DIGIT_COUNT || text[HASH_DIGIT_COUNT] != '=')
            return false;
        text += HASH_DIGIT_COUNT + 1;
        if (*text != ';')
            return *text == '\0';
    }
}

/* libcurl would report a file of the wrong kind as a key that does not match. */
static status read_key_file(const document_node *node, const char **path, arena *memory, message *why)
{
    file_set files = {0};
    text_file file;
    const status code = document_read_file(node, &files, &file, why);
    const bool has_key = code == STATUS_OK && strstr(file.text, "-----BEGIN PUBLIC KEY-----");
    files_release(&files);
    TRY(code);
    if (!has_key)
        return BAD_NODE(
            node, why,
            "expected a public key in PEM; 'openssl x509 -in CERTIFICATE -pubkey -noout' prints that of a certificate");
    *path = files_locate(memory, node->path, node->text);
    return *path ? STATUS_OK : OUT_OF_MEMORY(why);
}

/* A switch's own ca_file or pinned_key replaces either from the defaults. */
static status read_trust(const document_node *section, arena *memory, endpoint *where, message *why)
{
    const document_node *pin = document_find(section, "pinned_key");
    if (!pin) {
        if (document_find(section, "ca_file"))
            where->pinned_key = NULL;
        return read_path(section, "ca_file", memory, &where->ca_file, why);
    }
    TRY(document_forbid(section, KEYS("ca_file"), "pinned_key takes the place of this; give one of them",
                        why));
    TRY(document_text(section, "pinned_key", &where->pinned_key, why));
    if (*pin->text && strncasecmp(pin->text, "sha256/", strlen("sha256/")) != 0)
        return read_key_file(pin, &where->pinned_key, memory, why);
    return are_key_hashes(pin->text)
               ? STATUS_OK
               : BAD_NODE(pin, why,
                          "expected sha256// and 44 characters of base64, or a file with a public key");
}

static status read_access(const document_node *section, arena *memory, endpoint *where, message *why)
{
    TRY(document_text(section, "user", &where->user, why));
    TRY(read_secret(section, "password_env", &where->password, why));
    TRY(read_secret(section, "enable_password_env", &where->enable_password, why));
    TRY(read_secret(section, "client_key_password_env", &where->client_key_password, why));
    TRY(read_path(section, "netrc", memory, &where->netrc_file, why));
    TRY(read_trust(section, memory, where, why));
    TRY(read_path(section, "client_cert", memory, &where->client_cert, why));
    TRY(read_path(section, "client_key", memory, &where->client_key, why));
    if (document_find(section, "netrc") && !document_find(section, "password_env"))
        where->password = NULL;
    return document_quantity(section, "timeout", UNIT_TIME, 0.01, 600, &where->timeout_s, why);
}

static status read_buffer(const document_node *section, double *bytes, message *why)
{
    return document_quantity(section, "queue_buffer", UNIT_BYTES, 1e3, 1e11, bytes, why);
}

static status read_group(const document_node *section, port_group *group, message *why)
{
    TRY(document_text(section, "profile", &group->profile, why));
    return document_quantity(section, "speed", UNIT_RATE, FABRIC_MIN_BPS, FABRIC_MAX_BPS, &group->speed_bps,
                             why);
}

static status read_groups(const document_node *section, listed_switch *unit, message *why)
{
    const document_node *list = document_find(section, "profiles");
    if (!list && unit->group_count > 1 &&
        (document_find(section, "profile") || document_find(section, "speed"))) {
        unit->group_count = 1; /* its own keys replace the default list */
        unit->groups[0] = (port_group){0};
    }
    if (!list)
        return read_group(section, &unit->groups[0], why);
    TRY(document_forbid(section, KEYS("profile", "speed"), "give this inside profiles", why));
    TRY(document_expect(list, NODE_LIST, why));
    unit->group_count = list->children.count;
    if (unit->group_count < 1 || unit->group_count > MAX_PROFILES)
        return BAD_NODE(list, why, "expected 1 to %d profiles", MAX_PROFILES);
    for (int g = 0; g < unit->group_count; g++) {
        const document_node *item = &list->children.items[g];
        TRY(document_check_keys(item, KEYS("profile", "speed", "queue_buffer"), why));
        TRY(document_require(item, KEYS("profile", "speed"), why));
        unit->groups[g] = (port_group){0};
        TRY(read_group(item, &unit->groups[g], why));
        TRY(read_buffer(item, &unit->groups[g].buffer_bytes, why));
        for (int earlier = 0; earlier < g; earlier++)
            if (strcmp(unit->groups[earlier].profile, unit->groups[g].profile) == 0)
                return BAD_NODE(item, why, "this profile is listed twice");
    }
    return STATUS_OK;
}

/* Keys that the section lacks keep the values that they have. */
static status read_shared_keys(const document_node *section, arena *memory, listed_switch *unit, message *why)
{
    const char *driver = NULL;
    int tier_index = unit->tier - 1;
    TRY(document_text(section, "driver", &driver, why));
    if (driver)
        TRY(document_blame(driver_named(driver, &unit->driver, why), document_find(section, "driver"), why));
    TRY(document_choice(section, "tier", switch_tier_names, &tier_index, why));
    unit->tier = tier_index + 1;
    TRY(document_count(section, "queue", 0, 15, &unit->queue, why));
    TRY(document_quantity(section, "apply_timeout", UNIT_TIME, 0.01, 3600, &unit->apply_timeout_s, why));
    TRY(read_buffer(section, &unit->buffer_bytes, why));
    TRY(document_quantity(section, "max_rounding", UNIT_FRACTION, 0, 0.5, &unit->most_rounding, why));
    TRY(read_access(section, memory, &unit->where, why));
    return read_groups(section, unit, why);
}

static status check_keys(const document_node *section, const char *const *keys, message *why)
{
    TRY(document_forbid(section, KEYS("password"),
                        "a password does not belong in this file; use password_env or netrc", why));
    return document_check_keys(section, keys, why);
}

static status read_switch(const document_node *section, arena *memory, listed_switch *unit, message *why)
{
    const char *url = NULL;
    unit->source = section;
    TRY(check_keys(section, KEYS("name", "url", SHARED_KEYS), why));
    TRY(document_require(section, unit->driver ? KEYS("name", "url") : KEYS("name", "url", "driver"), why));
    TRY(document_text(section, "name", &unit->name, why));
    TRY(document_text(section, "url", &url, why));
    TRY(document_blame(http_parse_url(url, memory, &unit->where.url, why), document_find(section, "url"),
                       why));
    TRY(read_shared_keys(section, memory, unit, why));
    for (port_group *group = unit->groups; group < unit->groups + unit->group_count; group++)
        if (group->buffer_bytes == 0)
            group->buffer_bytes = unit->buffer_bytes;
    if (unit->where.pinned_key && strncmp(unit->where.url, "https:", strlen("https:")) != 0)
        return BAD_NODE(section, why, "expected an https url to go with pinned_key");
    return unit->where.password && !unit->where.user
               ? BAD_NODE(section, why, "expected a user to go with password_env")
               : STATUS_OK;
}

static status note_secret_names(const document_node *section, inventory *listed, message *why)
{
    for (const char *const *key = KEYS("password_env", "enable_password_env", "client_key_password_env");
         *key; key++) {
        const document_node *name = document_find(section, *key);
        bool is_new = name != NULL;
        for (int i = 0; is_new && i < listed->secret_names.count; i++)
            is_new = strcmp(listed->secret_names.items[i], name->text) != 0;
        if (is_new && !LIST_PUSH(&listed->memory, &listed->secret_names, name->text))
            return OUT_OF_MEMORY(why);
    }
    return STATUS_OK;
}

static status check_distinct(inventory *listed, bool by_url, message *why)
{
    named_item *items = ARENA_NEW(&listed->memory, named_item, listed->count);
    if (!items)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < listed->count; i++)
        items[i] = (named_item){by_url ? listed->switches[i].where.url : listed->switches[i].name, i};
    const named_item *twin = named_items_sort(items, listed->count);
    if (!twin)
        return STATUS_OK;
    return BAD_NODE(listed->switches[twin->number].source, why, "two switches have the %s '%.200s'",
                    by_url ? "url" : "name", twin->name);
}

static status read_switches(inventory *listed, message *why)
{
    const document_node *defaults = document_find(&listed->root, "defaults"),
                        *switches = document_find(&listed->root, "switches");
    TRY(document_expect(switches, NODE_LIST, why));
    if (switches->children.count < 1 || switches->children.count > MAX_SWITCHES)
        return BAD_NODE(switches, why, "expected 1 to %d switches", MAX_SWITCHES);

    listed_switch usual = {.where = {.ca_file = getenv("SSL_CERT_FILE"), .timeout_s = 15},
                           .queue = 3,
                           .apply_timeout_s = 120,
                           .most_rounding = 0.05,
                           .group_count = 1};
    TRY(check_keys(defaults, KEYS(SHARED_KEYS), why));
    TRY(read_shared_keys(defaults, &listed->memory, &usual, why));
    TRY(note_secret_names(defaults, listed, why));
    listed->switches = ARENA_NEW(&listed->memory, listed_switch, switches->children.count);
    if (!listed->switches)
        return OUT_OF_MEMORY(why);
    for (; listed->count < switches->children.count; listed->count++) {
        listed->switches[listed->count] = usual;
        TRY(read_switch(&switches->children.items[listed->count], &listed->memory,
                        &listed->switches[listed->count], why));
        TRY(note_secret_names(&switches->children.items[listed->count], listed, why));
    }
    TRY(check_distinct(listed, false, why));
    return check_distinct(listed, true, why);
}

static bool is_plain_name(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) ||
           (length > 0 && name[length] && strchr("._:-", name[length])))
        length++;
    return length > 0 && length < NAME_SIZE && !name[length];
}

/* A name, a range such as gpu[01-16], or a list of those. */
static status read_names(const document_node *node, int most, arena *memory, text_list *names, message *why)
{
    const document_items given = document_as_list(node);
    for (const document_node *item = given.items; item < given.items + given.count; item++) {
        TRY(document_expect(item, NODE_TEXT, why));
        TRY(document_blame(slurm_expand(item->text, memory, names, why), item, why));
    }
    if (names->count < 1 || names->count > most)
        return BAD_NODE(node, why, "expected 1 to %d names", most);
    named_item *items = ARENA_NEW(memory, named_item, names->count);
    if (!items)
        return OUT_OF_MEMORY(why);
    for (int i = 0; i < names->count; i++) {
        items[i] = (named_item){names->items[i], i};
        if (!is_plain_name(items[i].name))
            return BAD_NODE(node, why, "expected names of letters, digits and ._:-, found '%.80s'",
                            items[i].name);
    }
    const named_item *twin = named_items_sort(items, names->count);
    return twin ? BAD_NODE(node, why, "%s is listed twice", twin->name) : STATUS_OK;
}

static status read_hosts(const document_node *section, arena *memory, listed_hosts *hosts, message *why)
{
    int uses_debugfs = 0;
    hosts->timeout_s = 120;
    TRY(document_check_keys(section, KEYS("command", "names", "nics", "files", "timeout"), why));
    TRY(document_require(section, KEYS("command", "names", "nics"), why));
    TRY(document_text(section, "command", &hosts->command, why));
    if (!*hosts->command)
        return BAD_NODE(section, why, "expected a command that runs the script on its input on every host");
    TRY(document_choice(section, "files", KEYS("sysfs", "debugfs"), &uses_debugfs, why));
    hosts->files = uses_debugfs ? &debugfs_files : &sysfs_files;
    TRY(document_quantity(section, "timeout", UNIT_TIME, 0.01, 3600, &hosts->timeout_s, why));
    TRY(read_names(document_find(section, "names"), MAX_HOSTS, memory, &hosts->names, why));
    return read_names(document_find(section, "nics"), MAX_HOST_NICS, memory, &hosts->nics, why);
}

status inventory_load(const char *path, inventory *listed, message *why)
{
    *listed = (inventory){0};
    text_file file;
    TRY(files_read(&listed->files, NULL, path, &file, why));
    TRY(document_parse(&file, &listed->memory, &listed->root, why));
    TRY(document_check_keys(&listed->root, KEYS("defaults", "switches", "hosts"), why));
    const document_node *hosts = document_find(&listed->root, "hosts");
    TRY(hosts ? read_hosts(hosts, &listed->memory, &listed->hosts, why)
              : document_require(&listed->root, KEYS("switches"), why));
    if (document_find(&listed->root, "switches"))
        TRY(read_switches(listed, why));
    return LIST_PUSH(&listed->memory, &listed->secret_names, NULL) ? STATUS_OK : OUT_OF_MEMORY(why);
}

status inventory_keep(inventory *listed, const char *patterns, message *why)
{
    text_list *hosts = &listed->hosts.names;
    char *rest = arena_copy_text(&listed->memory, patterns, strlen(patterns));
    bool *is_kept = ARENA_NEW(&listed->memory, bool, listed->count + hosts->count); /* the switches first */
    if (!rest || !is_kept)
        return OUT_OF_MEMORY(why);
    for (const char *pattern; (pattern = strsep(&rest, ",")) != NULL;) {
        bool matches = false;
        pattern += strspn(pattern, " ");
        for (int i = 0; i < listed->count + hosts->count; i++) {
            const char *name = i < listed->count ? listed->switches[i].name : hosts->items[i - listed->count];
            if (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0)
                matches = is_kept[i] = true;
        }
        if (!matches)
            return BAD_INPUT(why, "--only: the inventory has no switch %s'%.80s'",
                             hosts->count ? "or host " : "", pattern);
    }
    int switch_count = 0, host_count = 0;
    for (int i = 0; i < listed->count + hosts->count; i++)
        if (is_kept[i] && i < listed->count)
            listed->switches[switch_count++] = listed->switches[i];
        else if (is_kept[i])
            hosts->items[host_count++] = hosts->items[i - listed->count];
    listed->count = switch_count;
    hosts->count = host_count;
    return STATUS_OK;
}

inventory inventory_part(const inventory *listed, bool has_switches, bool has_hosts)
{
    inventory part = *listed;
    part.count = has_switches ? part.count : 0;
    part.hosts.names.count = has_hosts ? part.hosts.names.count : 0;
    return part;
}

void inventory_release(inventory *listed)
{
    files_release(&listed->files);
    arena_release(&listed->memory);
}
