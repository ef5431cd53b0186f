#include "tests/support/scenarios.h"

scenario loaded;

static file_set files;

void write_incast(int senders, const char *size)
{
    const char *table = "src,dst,bytes\n";
    for (int host = 1; host <= senders; host++)
        table = formatted("%s%d,0,%s\n", table, host, size);
    write_text("flows.csv", table);
}

static void unload(void)
{
    scenario_release(&loaded);
    files_release(&files);
}

status load_file(const char *path)
{
    unload();
    return scenario_load(&files, path, &loaded, &said);
}

status load_text(const char *yaml)
{
    write_text("scenario.yaml", yaml);
    return load_file("scenario.yaml");
}

settings changed_settings(const char *changes)
{
    settings values = loaded.current;
    char words[512], *rest = words;
    text_format(words, sizeof words, "%s", changes);
    while (rest && *rest) {
        const char *name = strsep(&rest, "=");
        assert_ok(scenario_assign(&loaded, &values, name, strsep(&rest, " "), &said));
    }
    return values;
}

int jobs_leave(void **state)
{
    unload();
    return scratch_leave(state);
}
