#include "tuner/export/nics.h"

#include "tuner/devices/nic_files.h"
#include "tuner/text/layout.h"

#include <ctype.h>

/* The stored settings have narrower fields than the running ones. */
enum { MLXCONFIG_MOST = 131071 };

#define PUT_BACK_FILE "echo \"$old\" >\"$name\""

static status check_values(const export_request *request, message *why)
{
    if (request->advised->model->why_no_dcqcn)
        warnings_note(request->noticed, "%s; the script will refuse it",
                      request->advised->model->why_no_dcqcn);
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (setting_table[id].group == GROUP_DCQCN)
            TRY(setting_check_device(id, settings_general(&request->advised->values, id), why));
    return STATUS_OK;
}

static void print_start(const export_request *request, const char *lifetime, const char *operands)
{
    const recommendation *advised = request->advised;
    const message missing = recommendation_missing_steps(advised, request->steps_done);
    print_line(request->stream, "#!/bin/sh");
    export_print_heading(request, "#", "DCQCN settings for ConnectX NICs");
    print_to(request->stream,
             "# Run it as root on every host. %s\n"
             "# It saves each value that it changes in $STATE, and --restore puts those back.\n"
             "set -eu\n"
             "tool=${MLXCONFIG:-mlxconfig}\n"
             "restoring=false\n"
             "if [ \"${1:-}\" = --restore ]; then\n"
             "    restoring=true\n"
             "    shift\n"
             "fi\n"
             "if [ $# -eq 0 ]; then\n"
             "    echo \"usage: $0 [--restore] %s\" >&2\n"
             "    exit 2\n"
             "fi\n",
             lifetime, operands);
    if (*missing.text)
        print_to(request->stream,
                 "if ! $restoring && [ \"${STEPS_DONE:-0}\" -lt %d ]; then\n"
                 "    echo 'this must come after %s; then run it with STEPS_DONE=%d' >&2\n"
                 "    exit 2\n"
                 "fi\n",
                 advised->step - 1, missing.text, advised->step - 1);
    print_line(request->stream, "");
}

/* `put_back` is a command that sets "$name" to "$old" on "$nic". The newest saved value goes back first, so
 * the oldest stays. Hosts may share a home folder. */
static void print_restorer(const export_request *request, const char *kind, const char *put_back)
{
    const recommendation *advised = request->advised;
    print_to(request->stream,
             "state=${STATE:-${XDG_STATE_HOME:-${HOME:-/root}/.local/state}/rocetune}\n"
             "saved_for() {\n"
             "    echo \"$state/$(uname -n)-%s-study%lld-step%d-$(echo \"$1\" | tr / _)\"\n"
             "}\n"
             "if $restoring; then\n"
             "    for nic in \"$@\"; do\n"
             "        if [ ! -e \"$(saved_for \"$nic\")\" ]; then\n"
             "            echo \"nothing is saved for $nic in $state\" >&2\n"
             "            continue\n"
             "        fi\n"
             "        tac \"$(saved_for \"$nic\")\" | while read -r old name; do\n"
             "            %s\n"
             "            echo \"$name: back to $old\"\n"
             "        done\n"
             "        rm \"$(saved_for \"$nic\")\"\n"
             "    done\n"
             "    exit\n"
             "fi\n"
             "mkdir -p \"$state\"\n\n",
             kind, (long long)advised->study_id, advised->step, put_back);
}

/* A NIC that runs another algorithm would take the values and ignore them. `device` names it to mlxconfig. */
static void print_algorithm_check(FILE *stream, const char *device)
{
    print_to(
        stream,
        "for nic in \"$@\"; do\n"
        "    if ! flags=$(\"$tool\" -d \"%s\" query 2>/dev/null); then\n"
        "        echo \"$tool cannot tell whether $nic runs DCQCN; taking it that it does\" >&2\n"
        "    elif echo \"$flags\" | grep -E '" NOT_DCQCN_PATTERN "' >&2; then\n"
        "        echo \"$nic need not run DCQCN, so these settings are not for it; nothing was changed\" >&2\n"
        "        exit 1\n"
        "    fi\n"
        "done\n\n",
        device);
}

/* The script looks at every file before it writes any. Older drivers lack some, which is harmless where the
 * value is the default. */
static void print_file_writer(const export_request *request, const nic_files *files)
{
    print_algorithm_check(request->stream, files->device);
    print_line(request->stream, "# each_setting ACTION FOLDER\neach_setting() {");
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const double value = settings_general(&request->advised->values, id);
        if (setting_table[id].group == GROUP_DCQCN)
            print_to(request->stream, "    \"$1\" \"$2/%s\" %.0f %s\n", files->name_of(id).text, value,
                     value == setting_table[id].default_value ? "default" : "changed");
    }
    print_to(request->stream,
             "}\n\n"
             "check() {\n"
             "    if [ -w \"$1\" ]; then\n"
             "        return\n"
             "    elif [ -e \"$1\" ] || [ \"$3\" = changed ] || [ ! -d \"${1%%/*}\" ]; then\n"
             "        echo \"cannot write $1; nothing was changed\" >&2\n"
             "        exit 1\n"
             "    fi\n"
             "    echo \"there is no $1; taking it to have its default, $2\" >&2\n"
             "}\n\n"
             "put() {\n"
             "    [ -e \"$1\" ] || return 0\n"
             "    old=$(cat \"$1\")\n"
             "    [ \"$old\" != \"$2\" ] || return 0\n"
             "    echo \"$old $1\" >>\"$(saved_for \"$nic\")\"\n"
             "    echo \"$2\" >\"$1\"\n"
             "    if [ \"$(cat \"$1\")\" != \"$2\" ]; then\n"
             "        echo \"$1 did not take $2\" >&2\n"
             "        exit 1\n"
             "    fi\n"
             "    echo \"$1: $old -> $2\"\n"
             "}\n\n"
             "for action in check put; do\n"
             "    for nic in \"$@\"; do\n"
             "        each_setting \"$action\" \"%s\"\n"
             "    done\n"
             "done\n",
             files->folder);
}

status export_sysfs(const export_request *request, message *why)
{
    TRY(check_values(request, why));
    print_start(request, "It needs MLNX_OFED or DOCA. The values are lost at reboot.", "INTERFACE...");
    print_restorer(request, "sysfs", PUT_BACK_FILE);
    print_file_writer(request, &sysfs_files);
    return STATUS_OK;
}

status export_debugfs(const export_request *request, message *why)
{
    TRY(check_values(request, why));
    print_start(request, "It is for the kernel's own mlx5 driver. The values are lost at reboot.",
                "PCI_ADDRESS...");
    print_restorer(request, "debugfs", PUT_BACK_FILE);
    print_file_writer(request, &debugfs_files);
    return STATUS_OK;
}

static setting_text mlxconfig_name(setting_id id)
{
    setting_text name;
    text_format(name.text, sizeof name.text, "%s", setting_table[id].name);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

/* A query prints a flag as True(1). */
status export_mlxconfig(const export_request *request, message *why)
{
    message names = {""};
    TRY(check_values(request, why));
    print_start(request, "The values persist, and apply from the next boot.",
                "DEVICE... (PORT=2 for a second port, MLXCONFIG=mstconfig for that tool)");
    print_line(request->stream, "port=${PORT:-1}");
    print_restorer(request, "mlxconfig$port",
                   "\"$tool\" -d \"$nic\" -y set \"$name=$old\" </dev/null >/dev/null");
    print_algorithm_check(request->stream, "$nic");
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (setting_table[id].group == GROUP_DCQCN)
            message_append(&names, "%s%s", *names.text ? "|" : "", mlxconfig_name(id).text);
    print_to(
        request->stream,
        "names='%s'\n"
        "for nic in \"$@\"; do\n"
        "    if old=$(\"$tool\" -d \"$nic\" query 2>/dev/null | grep -E \"^[[:space:]]*($names)_P${port}[[:space:]]\"); then\n"
        "        echo \"$old\" | awk '{ gsub(/.*[(]|[)]/, \"\", $2); print $2, $1 }' >>\"$(saved_for \"$nic\")\"\n"
        "    else\n"
        "        echo \"$tool does not show the old values of $nic, so --restore cannot put them back\" >&2\n"
        "    fi\n"
        "    \"$tool\" -d \"$nic\" -y set",
        names.text);
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const double value = settings_general(&request->advised->values, id);
        if (setting_table[id].group != GROUP_DCQCN)
            continue;
        if (id != SETTING_RPG_MAX_RATE && value > MLXCONFIG_MOST)
            warnings_note(request->noticed,
                          "mlxconfig may refuse a %s over %d; the formats sysfs and debugfs take 32 bits",
                          setting_table[id].name, MLXCONFIG_MOST);
        print_to(request->stream, " \\\n        \"%s_P$port=%.0f\"", mlxconfig_name(id).text, value);
    }
    print_line(request->stream, "\ndone");
    return STATUS_OK;
}
