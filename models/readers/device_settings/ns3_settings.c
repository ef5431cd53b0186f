#include "models/readers/device_settings/ns3_settings.h"

#include "models/parsing/names.h"
#include "models/parsing/words.h"
#include "models/readers/reading.h"

#include <math.h>
#include <string.h>

enum { CC_MODE_DCQCN = 1, MAP_UNIT_BYTES = 1000, NS3_RDMA_UNIT_BYTES = 1030 };

/* A setting is offset + scale * the file's value. */
typedef struct {
    const char *key;
    setting_id id;
    unit_kind unit;
    double scale, offset;
    bool is_map; /* a count, and then pairs of a link's bits per second and a value */
} known_key;

static const known_key keys[] = {
    {"KMIN_MAP", SETTING_KMIN, UNIT_NUMBER, MAP_UNIT_BYTES, 0, true},
    {"KMAX_MAP", SETTING_KMAX, UNIT_NUMBER, MAP_UNIT_BYTES, 0, true},
    {"PMAX_MAP", SETTING_PMAX, UNIT_NUMBER, 1, 0, true},
    {"KMIN", SETTING_KMIN, UNIT_NUMBER, NS3_RDMA_UNIT_BYTES, 0, false},
    {"KMAX", SETTING_KMAX, UNIT_NUMBER, NS3_RDMA_UNIT_BYTES, 0, false},
    {"PMAX", SETTING_PMAX, UNIT_NUMBER, 1, 0, false},
    {"RP_TIMER", SETTING_RPG_TIME_RESET, UNIT_NUMBER, 1, 0, false},
    {"BYTE_COUNTER", SETTING_RPG_BYTE_RESET, UNIT_NUMBER, 1.0 / 64, 0, false},
    {"FAST_RECOVERY_TIMES", SETTING_RPG_THRESHOLD, UNIT_COUNT, 1, 0, false},
    {"RATE_AI", SETTING_RPG_AI_RATE, UNIT_RATE, 1e-6, 0, false},
    {"RATE_HAI", SETTING_RPG_HAI_RATE, UNIT_RATE, 1e-6, 0, false},
    {"MIN_RATE", SETTING_RPG_MIN_RATE, UNIT_RATE, 1e-6, 0, false},
    {"RATE_DECREASE_INTERVAL", SETTING_RATE_REDUCE_MONITOR_PERIOD, UNIT_NUMBER, 1, 0, false},
    {"EWMA_GAIN", SETTING_DCE_TCP_G, UNIT_NUMBER, -1024, 1024, false},
    {"DCTCP_GAIN", SETTING_DCE_TCP_G, UNIT_NUMBER, -1024, 1024, false},
    {"ALPHA_RESUME_INTERVAL", SETTING_DCE_TCP_RTT, UNIT_NUMBER, 1, 0, false},
    {"CLAMP_TARGET_RATE", SETTING_CLAMP_TGT_RATE, UNIT_COUNT, 1, 0, false},
    {"CLAMP_TARGET_RATE_AFTER_TIMER", SETTING_CLAMP_TGT_RATE_AFTER_TIME_INC, UNIT_COUNT, 1, 0, false},
    {"CNP_INTERVAL", SETTING_MIN_TIME_BETWEEN_CNPS, UNIT_NUMBER, 1, 0, false},
};

static const known_key *key_named(const char *word)
{
    for (const known_key *each = keys; each < keys + COUNT_OF(keys); each++)
        if (strcasecmp(each->key, word) == 0)
            return each;
    return NULL;
}

static bool recognises(const text_file *file)
{
    word_line line;
    int count = 0;
    for (words_open(&line, file); count < 2 && words_next(&line, false);)
        count += line.count > 1 &&
                 (key_named(line.of[0]) || names_find(KEYS("CC_MODE", "ENABLE_QCN"), line.of[0]) >= 0);
    return count == 2;
}

static status read_value(const word_line *line, const known_key *key, int index, double speed_bps,
                         reading *found, message *why)
{
    double given;
    TRY(words_quantity(line, index, key->key, key->unit, 0, 1e15, &given, why));
    const double exact = key->offset + key->scale * given,
                 value = key->id == SETTING_PMAX ? exact : round(exact);
    if (fabs(value - exact) > 1e-6 * greater(exact, 1))
        warnings_note(&found->noticed, "%s:%d: %s makes %s %g, which is rounded to %.0f", line->path,
                      line->cursor.number, key->key, setting_table[key->id].name, exact, value);
    return reading_setting(found, line->path,
                           (found_setting){.id = key->id, speed_bps, value, line->cursor.number}, why);
}

static status read_map(const word_line *line, const known_key *key, reading *found, message *why)
{
    int declared;
    TRY(words_count(line, 1, "the number of rates", 0, LINE_MAX_WORDS, &declared, why));
    if (line->count != 2 + 2 * declared)
        return BAD_WORDS(line, why, "%s declares %d rates, and holds %g", key->key, declared,
                         (line->count - 2) / 2.0);
    for (int at = 2; at < line->count; at += 2) {
        double speed_bps;
        TRY(words_quantity(line, at, "a rate in bits per second", UNIT_NUMBER, 1, 1e15, &speed_bps, why));
        TRY(read_value(line, key, at + 1, speed_bps, found, why));
    }
    return STATUS_OK;
}

/* Keys that are no settings, but bear on what the settings mean. */
static status read_circumstance(const word_line *line, reading *found, message *ignored, message *why)
{
    enum { MODE, BUFFER, PAYLOAD, WINDOW, MARKING };
    const int index = names_find(
        KEYS("CC_MODE", "BUFFER_SIZE", "PACKET_PAYLOAD_SIZE", "HAS_WIN", "ENABLE_QCN"), line->of[0]);
    double value = 0;
    if (index < 0 && strlen(ignored->text) < sizeof ignored->text / 2)
        message_append(ignored, "%s%.40s", *ignored->text ? ", " : "", line->of[0]);
    else if (index < 0 && !strstr(ignored->text, ", ..."))
        message_append(ignored, ", ...");
    if (index >= 0)
        TRY(words_quantity(line, 1, line->of[0], UNIT_COUNT, 0, 1e6, &value, why));
    if (index == MODE)
        reading_number(found, "cc_mode", UNIT_COUNT, value);
    if (index == MODE && value != CC_MODE_DCQCN)
        warnings_note(&found->noticed,
                      "%s:%d: CC_MODE %.0f is not DCQCN, which is 1; its DCQCN values are read all the same",
                      line->path, line->cursor.number, value);
    if (index == BUFFER || index == PAYLOAD)
        reading_number(found, index == BUFFER ? "switch_buffer_bytes" : "payload_bytes", UNIT_BYTES,
                       index == BUFFER ? value * 0x1p20 : value);
    if (index == WINDOW && value != 0)
        warnings_note(
            &found->noticed,
            "%s:%d: HAS_WIN caps the bytes in flight, which plain DCQCN does not; workload.window does the same",
            line->path, line->cursor.number);
    if (index == MARKING && value == 0) {
        found->never_marks = true;
        warnings_note(&found->noticed,
                      "%s:%d: ENABLE_QCN is 0, so nothing is marked, whatever the thresholds", line->path,
                      line->cursor.number);
    }
    return STATUS_OK;
}

static status describe(const text_file *file, reading *found, message *why)
{
    /* What these simulators do unless a key says otherwise. */
    found->starts_at_line_rate = true;
    TRY(reading_setting(found, file->path, (found_setting){.id = SETTING_RPG_BYTE_RESET}, why));
    TRY(reading_setting(found, file->path, (found_setting){.id = SETTING_MIN_TIME_BETWEEN_CNPS}, why));

    word_line line;
    message ignored = {""};
    for (words_open(&line, file); words_next(&line, false);) {
        const known_key *key = key_named(line.of[0]);
        TRY(!key          ? read_circumstance(&line, found, &ignored, why)
            : key->is_map ? read_map(&line, key, found, why)
                          : read_value(&line, key, 1, 0, found, why));
    }
    if (*ignored.text)
        reading_text(found, "ignored_keys", "%s", ignored.text);
    warnings_note(
        &found->noticed,
        "%s: the gain g is taken to be dce_tcp_g = 1024 (1 - g), on which NVIDIA's documents disagree",
        file->path);
    return STATUS_OK;
}

const file_format ns3_settings_format = {"ns3-settings", "the settings of an ns-3 RDMA simulator",
                                         ROLE_SETTINGS, recognises, describe};
