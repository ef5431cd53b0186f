#include "tests/support/practice.h"

#include "tests/support/sql.h"

#include <stdlib.h>

void start_switches(const char *driver, int count, const char *option)
{
    const char *words[10] = {"python3",
                             "-B",
                             formatted("%s/examples/practice/switches.py", SOURCE_FOLDER),
                             "--folder=.",
                             formatted("--count=%d", count),
                             option};
    if (driver)
        words[option ? 6 : 5] = formatted("--driver=%s", driver);
    require(setenv("PRACTICE_PASSWORD", PASSWORD, 1) == 0);
    const child server = start_process(words, 0);
    for (; !file_exists("inventory.yaml"); pause_briefly())
        if (!is_running(server))
            fail_at(__FILE__, __LINE__, "the practice switches stopped: %s", wait_for(server).err);
}

void make_study(const char *yaml)
{
    write_incast(2, "10KB");
    write_text("scenario.yaml", yaml);
    (void)output_of("tune scenario.yaml --trials 1");
}

void set_advice(const char *settings_json)
{
    run_sql(
        "rocetune.db",
        formatted(
            "UPDATE study SET result = json_set(json_patch(result, '{\"verdict\": \"change\", \"steps\": null, "
            "\"recommended\": {\"settings\": %s}}'), '$.changed', json((SELECT json_group_array(key) FROM json_each('%s'))))"
            " WHERE id = (SELECT max(id) FROM study)",
            settings_json, settings_json));
}

const char *configurations(int count)
{
    const char *all = "";
    for (int n = 1; n <= count; n++)
        all = formatted("%s%s", all, read_whole(formatted("leaf%02d.json", n), NULL));
    return all;
}

const char *writes_received(int count)
{
    const char *writes = "";
    for (int n = 1; n <= count; n++) {
        const char *path = formatted("leaf%02d.log", n);
        for (char *rest = file_exists(path) ? read_whole(path, NULL) : NULL; rest && *rest;) {
            const char *line = strsep(&rest, "\n");
            if (strncmp(line, "read ", 5) != 0)
                writes = formatted("%sleaf%02d %s\n", writes, n, line);
        }
    }
    return writes;
}

void plan_fault(int switch_number, const char *fault)
{
    write_text(formatted("leaf%02d.fault", switch_number), fault);
}

void replace_text(const char *path, const char *old, const char *new)
{
    const char *text = read_whole(path, NULL), *found = strstr(text, old);
    if (!found)
        fail_at(__FILE__, __LINE__, "no '%s' in %s", old, text);
    write_text(path, formatted("%.*s%s%s", (int)(found - text), text, new, found + strlen(old)));
}

void add_step(const char *where, const char *settings_json)
{
    const char *steps =
        sql_text("rocetune.db", "SELECT coalesce(result -> 'steps', '[]') FROM study ORDER BY id DESC");
    set_advice(settings_json);
    run_sql(
        "rocetune.db",
        formatted(
            "UPDATE study SET result = json_set(result, '$.steps', json_insert('%s', '$[#]', json('{\"where\": \"%s\", "
            "\"changed\": [], \"gain\": {\"mean\": 0.1}, \"settings\": %s}')), '$.gain.mean', 1 - %.17g) "
            "WHERE id = (SELECT max(id) FROM study)",
            steps, where, settings_json, pow(0.9, 1 + (double)json_array_size(parsed(steps)))));
}

const char *nic_file(int host_number, const char *nic, const char *setting)
{
    return formatted("hosts/gpu%02d/sys/class/net/%s/ecn/roce_rp/%s", host_number, nic, setting);
}

const char *nic_contents(void)
{
    return shell("grep -r '' hosts/*/sys | sort").out;
}
