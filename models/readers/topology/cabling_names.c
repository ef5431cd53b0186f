#include "models/readers/topology/cabling_names.h"

#include "common/units.h"
#include "models/parsing/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

static device_role role_by_word(const char *word)
{
    if (names_find(KEYS("oob", "mgmt", "management", "ipmi", "bmc", "idrac", "fake"), word) >= 0)
        return DEVICE_MANAGEMENT;
    if (names_find(KEYS("spine", "superspine", "core", "agg"), word) >= 0)
        return DEVICE_UPPER_SWITCH;
    if (names_find(KEYS("leaf", "tor", "switch", "sw", "exit", "border", "internet"), word) >= 0)
        return DEVICE_SWITCH;
    return names_find(KEYS("host", "server", "client", "gpu", "node", "compute", "dgx", "worker"), word) >= 0
               ? DEVICE_SERVER
               : DEVICE_UNSTATED;
}

/* The last word decides, as in "gpu-leaf1" and "leaf1-host2". A domain says nothing. */
device_role cabling_role_by_name(const char *name)
{
    device_role role = DEVICE_UNSTATED;
    for (const char *at = name; *at && *at != '.' && role != DEVICE_MANAGEMENT;) {
        const size_t length = strspn(at, LETTERS);
        char word[16];
        text_format(word, sizeof word, "%.*s", (int)lesser((double)length, sizeof word), at);
        const device_role said = role_by_word(word);
        const bool says_less = said == DEVICE_SWITCH && role == DEVICE_UPPER_SWITCH; /* "spine-sw1" */
        role = said == DEVICE_UNSTATED || says_less ? role : said;
        at += length > 0 ? length : 1;
    }
    return role;
}

bool cabling_is_switch_port(const char *port)
{
    static const char *const shapes[] = {"swp[0-9]*",      "ethernet[0-9-]*", "et[0-9-]*", "etp[0-9]*",
                                         "eth[0-9]*[/(]*", "[xg]e-[0-9]*",    "e[0-9]-*",  "*gig*"};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        if (fnmatch(shapes[i], port, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* Linux's names by slot, path or address, and a BlueField's. lldpd gives a MAC address by default, where a
 * switch gives a name.
 */
bool cabling_is_nic_port(const char *port)
{
    return fnmatch("en[opsx][0-9a-f]*", port, FNM_CASEFOLD) == 0 ||
           fnmatch("p[01]", port, FNM_CASEFOLD) == 0 || cabling_is_mac(port);
}

bool cabling_is_factory_name(const char *name)
{
    char host[16];
    text_format(host, sizeof host, "%.*s", (int)cabling_host_name_length(name), name);
    return names_find(KEYS("localhost", "(none)", "ubuntu", "debian", "sonic", "cumulus", "switch"), host) >=
           0;
}

size_t cabling_host_name_length(const char *name)
{
    return !name[strspn(name, DIGITS ".")] || cabling_is_mac(name) ? strlen(name) : strcspn(name, ".");
}

size_t cabling_physical_port_length(const char *port)
{
    const char *dot = strchr(port, '.');
    const bool has_unit = dot && isalpha((unsigned char)*port) && !dot[1 + strspn(dot + 1, DIGITS)];
    return has_unit ? (size_t)(dot - port) : strlen(port);
}

void cabling_spell_out_port(const char *port, char *spelled, size_t size)
{
    const bool is_short = fnmatch("et[0-9]*", port, FNM_CASEFOLD) == 0;
    text_format(spelled, size, "%s%s", is_short ? "Ethernet" : "", is_short ? port + 2 : port);
}

bool cabling_is_mac(const char *text)
{
    const size_t length = strspn(text, "0123456789abcdefABCDEF:.-");
    return !text[length] &&
           (length == 17 ? !isalnum((unsigned char)text[2]) : length == 14 && text[4] == '.');
}

int cabling_compare_names(const char *a, const char *b)
{
    char lowered[2][MAX_DEVICE_NAME + 1] = {"", ""};
    for (int i = 0; i < MAX_DEVICE_NAME && a[i]; i++)
        lowered[0][i] = (char)tolower((unsigned char)a[i]);
    for (int i = 0; i < MAX_DEVICE_NAME && b[i]; i++)
        lowered[1][i] = (char)tolower((unsigned char)b[i]);
    return strverscmp(lowered[0], lowered[1]);
}
