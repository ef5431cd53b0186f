#include "models/scenario/fabric/buffer_section.h"

#include <math.h>

static const switch_chip ANY_CHIP = {
    {.size_bytes = 32 << 20, .pfc_alpha = 1, .has_enough_headroom = true}, 1, 1};

static bool describes_buffer(const settings_file *file)
{
    return file->found.buffer.pool_bytes > 0 || file->found.buffer.pfc_alpha > 0;
}

/* All switches have the same buffer. The leaves' matters most, since they pause the hosts. */
static const settings_file *choose_file(const settings_files *opened, const loader *load)
{
    const settings_file *chosen = NULL;
    for (const settings_file *each = opened->items; each < LIST_END(opened); each++)
        if (describes_buffer(each) && (!chosen || each->tier <= 1))
            chosen = each;
    for (const settings_file *each = opened->items; chosen && each < LIST_END(opened); each++)
        if (describes_buffer(each) && (each->found.buffer.pool_bytes != chosen->found.buffer.pool_bytes ||
                                       each->found.buffer.pfc_alpha != chosen->found.buffer.pfc_alpha))
            warnings_note(load->noticed, "%s has another buffer than %s, whose buffer all switches get",
                          each->path, chosen->path);
    return chosen;
}

/* A headroom is sized for its cables, so it is held to them only if the scenario gives their delay. */
static void take_from_file(const document_node *section, const settings_file *file, const loader *load,
                           sim_buffer *buffer, text_list *lossless_profiles)
{
    const sim_buffer *found = &file->found.buffer;
    if (found->pool_bytes > 0) {
        buffer->size_bytes = found->size_bytes;
        buffer->pool_bytes = found->pool_bytes;
    }
    if (found->headroom_bytes > 0) {
        buffer->headroom_bytes = found->headroom_bytes;
        buffer->headroom_at_bps = found->headroom_at_bps;
        buffer->has_enough_headroom = !document_find(section, "delay");
    }
    buffer->pfc_alpha = found->pfc_alpha > 0 ? found->pfc_alpha : buffer->pfc_alpha;
    for (int i = 0; i < file->found.lossless_profiles.count; i++)
        (void)LIST_PUSH(load->memory, lossless_profiles, file->found.lossless_profiles.items[i]);
}

/* `origin` gave the value as it stands, and is NULL for the default. */
static status read_key(const document_node *section, const char *key, unit_kind unit, interval range,
                       const char *origin, const loader *load, double *value, message *why)
{
    const double earlier = *value;
    const document_node *own = document_find(section, key);
    TRY(unit == UNIT_NUMBER ? section_factor(section, key, range, value, why)
                            : document_quantity(section, key, unit, range.low, range.high, value, why));
    if (origin && !own)
        document_note(section, key, units_exact(earlier, unit).text, origin);
    else if (origin && *value != earlier)
        warnings_note(load->noticed, "%s:%d: %s is %s here, and so not %s as in %s", own->path, own->line,
                      key, units_exact(*value, unit).text, units_exact(earlier, unit).text, origin);
    return STATUS_OK;
}

status section_buffer(const document_node *section, const settings_files *opened, const loader *load,
                      sim_buffer *buffer, text_list *lossless_profiles, message *why)
{
    int named = -1;
    TRY(document_choice(section, "switch", switch_chip_names, &named, why));
    const switch_chip *chip = named < 0 ? &ANY_CHIP : &switch_chips[named];
    const char *chip_name = named < 0 ? NULL : switch_chip_names[named];
    const settings_file *file = choose_file(opened, load);
    const char *path = file ? file->path : NULL;
    const sim_buffer found = file ? file->found.buffer : (sim_buffer){0};
    *buffer = chip->buffer;
    load->net->cell_bytes = chip->cell_bytes;
    if (file)
        take_from_file(section, file, load, buffer, lossless_profiles);
    const double described_bytes = buffer->size_bytes;

    TRY(read_key(section, "switch_buffer", UNIT_BYTES, (interval){1e4, 64e9},
                 found.pool_bytes > 0 ? path : chip_name, load, &buffer->size_bytes, why));
    TRY(read_key(section, "pfc_alpha", UNIT_NUMBER, (interval){1e-3, 64},
                 found.pfc_alpha > 0 ? path : chip_name, load, &buffer->pfc_alpha, why));
    TRY(read_key(section, "cell", UNIT_BYTES, (interval){1, 4096}, chip_name, load, &load->net->cell_bytes,
                 why));
    document_note(section, "headroom", "enough for each link", NULL);
    if (document_find(section, "headroom") || buffer->headroom_bytes > 0)
        TRY(read_key(section, "headroom", UNIT_BYTES, (interval){0, 1e9},
                     found.headroom_bytes > 0 ? path : chip_name, load, &buffer->headroom_bytes, why));
    if (document_find(section, "headroom")) {
        buffer->headroom_at_bps = 0;
        buffer->has_enough_headroom = false;
    }
    buffer->pool_bytes =
        buffer->size_bytes == described_bytes ? round(buffer->pool_bytes * chip->pool_share) : 0;
    document_note(section, "shared_pool",
                  buffer->pool_bytes > 0 ? units_exact(buffer->pool_bytes, UNIT_BYTES).text
                                         : "all that headroom leaves",
                  buffer->pool_bytes == 0 ? NULL
                  : found.pool_bytes > 0  ? path
                                          : chip_name);
    return STATUS_OK;
}
