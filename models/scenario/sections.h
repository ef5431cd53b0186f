/* The readers of a scenario's sections, in the order in which they run. */
#pragma once

#include "models/collectives/collectives.h"
#include "models/parsing/document.h"
#include "models/readers/reading.h"
#include "models/scenario/scenario.h"

/* Reads the file that a node names, and tells its kind as format_for does. */
status section_open_file(const document_node *name, file_set *files, unsigned roles,
                         const file_format *fallback, text_file *file, const file_format **format,
                         message *why);

/* Refuses a file that has an obstacle, and passes its warnings on. */
status section_close_file(const document_node *name, const text_file *file, const reading *found,
                          scenario *model, message *why);

/* The files of settings.from. They are read first, since a switch's also describes its buffer. */
typedef struct {
    const document_node *name;
    const char *path;
    reading found;
    int tier; /* that the file is for, or 0 for all */
} settings_file;

typedef LIST_OF(settings_file) settings_files;

status section_open_settings(const document_node *section, file_set *files, scenario *model,
                             settings_files *opened, message *why);

status section_fabric(const document_node *section, file_set *files, const settings_files *opened,
                      scenario *model, message *why);

/* The switches' buffers: the section's own keys, or else what a file says, or else the chip's. */
status section_buffer(const document_node *section, const settings_files *opened, scenario *model,
                      sim_buffer *buffer, message *why);

/* Takes the failed links out of the plan. `slowed_bps` has each other link's speed, 0 if it is well, or is
 * NULL. */
status section_faults(const document_node *faults, scenario *model, sim_network_plan *plan,
                      const double **slowed_bps, message *why);

/* Writes the section's job, or for a collective one for each size. */
status section_workload(const document_node *section, file_set *files, scenario *model, job *work, int *count,
                        message *why);

/* The same for one that is no set of jobs together. The job is zeroed, but for what says where it is placed.
 */
status section_job(const document_node *section, file_set *files, scenario *model, job *work, int *count,
                   message *why);

/* A workload with `together`, or background traffic, which is a set of one. */
status section_together(const document_node *section, file_set *files, scenario *model, job *work,
                        message *why);

typedef LIST_OF(int) server_list;

status section_server_names(const document_node *fabric_section, scenario *model, message *why);

/* A bare number is a count of servers. The other call is for all else: numbers, ranges, names, or Slurm's
 * job. */
bool section_is_server_count(const document_node *node);
status section_servers(const document_node *node, const char *job_name, file_set *files, scenario *model,
                       server_list *servers, message *why);

/* The fabric, with only these servers, in this order. */
status section_view_servers(const server_list *servers, scenario *model, const fabric **view, message *why);

/* A workload's parts. */
status section_name_and_weight(const document_node *section, job *work, message *why);
status section_background(const document_node *section, file_set *files, scenario *model, job *work,
                          message *why);
status section_checkpoint(const document_node *section, scenario *model, job *work, message *why);
status section_nccl(const document_node *node, file_set *files, scenario *model, job *work, message *why);
status section_placement(const document_node *section, placement *placed, message *why);
status section_flows(const document_node *section, file_set *files, scenario *model, job *work, message *why);
status section_script(const document_node *section, const text_file *file, const file_format *format,
                      scenario *model, job *work, message *why);
status section_chakra(const document_node *section, const text_file *named, file_set *files, scenario *model,
                      job *work, message *why);
/* The profile is NULL if the layers are given in place. */
status section_training(const document_node *section, const text_file *profile, const file_format *format,
                        scenario *model, job *work, message *why);
status section_megatron(const document_node *section, file_set *files, scenario *model, job *work,
                        message *why);
status section_collective(const document_node *section, scenario *model, job *work, int *count, message *why);

/* `section` may be NULL. */
status section_settings(const document_node *section, const settings_files *opened, scenario *model,
                        message *why);

/* Its parts. A line of 0 is none. */
status section_take_settings(const settings_files *opened, scenario *model, message *why);
void section_note_setting(scenario *model, const setting_key *key, const char *path, int line);
void section_note_marking(scenario *model, const char *path, int line);

status section_tune(const document_node *root, scenario *model, message *why);
status section_guards(const document_node *node, file_set *files, scenario *model, message *why);
status section_adapt(const document_node *root, scenario *model, message *why);
