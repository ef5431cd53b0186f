/* Practice switches in the test's folder, and a study whose advice the test decides. */
#pragma once

#include "tests/support/program.h"

#define PASSWORD "correct-horse-9"
#define PUSH "push --inventory inventory.yaml"
#define ROLLBACK "rollback --inventory inventory.yaml"

/* They are leaf01 and so on, listed in inventory.yaml. `driver` may be NULL for a mix, and `option`
 * for none. */
void start_switches(const char *driver, int count, const char *option);

/* Adds a finished study of the scenario, which may use flows.csv. */
void make_study(const char *yaml);

/* Makes the newest study's verdict `change`, with these settings as a JSON object, and without steps. */
void set_advice(const char *settings_json);

/* Every switch's configuration, and the writes that all have received. */
const char *configurations(int count);
const char *writes_received(int count);

void plan_fault(int switch_number, const char *fault);

/* In a file. The old text must be there. */
void replace_text(const char *path, const char *old, const char *new);

/* One more step for the newest study's advice, with a gain of 10%. `settings_json` is all that differs from
 * today. */
void add_step(const char *where, const char *settings_json);

/* After start_switches with --hosts: a setting's file on one NIC, and all the files of all. */
const char *nic_file(int host_number, const char *nic, const char *setting);
const char *nic_contents(void);
