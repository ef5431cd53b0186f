/* rocetune's simulator of RoCE training clusters, for use inside another program:
 *
 *     load -> set -> simulate -> metric, check_limits -> set -> ... -> free
 *
 * A call that can fail returns a status and, unless that is ROCETUNE_OK, puts a sentence in `why`, which may
 * be NULL. Nothing here prints, exits, catches signals or depends on the caller's locale.
 *
 * One thread may use a simulator at a time. Simulators share nothing, so each thread may have its own. Text
 * that a call points to lasts until the simulator is freed, unless the call says otherwise. */
#ifndef ROCETUNE_H
#define ROCETUNE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ROCETUNE_API __attribute__((visibility("default")))

typedef enum {
    ROCETUNE_OK,
    ROCETUNE_BAD_INPUT, /* a file, name or value is wrong, and nothing has changed */
    ROCETUNE_FAILED,    /* memory or the system gave out */
    ROCETUNE_INTERRUPTED
} rocetune_status;

typedef struct {
    char text[1024];
} rocetune_message;

ROCETUNE_API const char *rocetune_version(void);

/* ---- Loading ---- */

typedef struct rocetune_simulator rocetune_simulator;

/* Reads a scenario file and the files that it names. `changes` is NULL, or a list such as
 * {"fabric.spines=8", NULL}. After a failure, *loaded is NULL. */
ROCETUNE_API rocetune_status rocetune_load(const char *path, const char *const *changes,
                                           rocetune_simulator **loaded, rocetune_message *why);

/* It accepts NULL. */
ROCETUNE_API void rocetune_free(rocetune_simulator *self);

/* Doubts about the scenario and the present settings, from index 0; NULL after the last. The text lasts until
 * a setting changes. */
ROCETUNE_API const char *rocetune_warning(const rocetune_simulator *self, int index);

/* ---- Settings ---- */

/* Numbers are in the setting's base unit, as in the JSON of `rocetune simulate`. */
typedef struct {
    char name[72];    /* "kmin", or with a scope, "kmin@spine" */
    const char *unit; /* "bytes", "fraction", "us", "Mbps", "64 bytes", "percent", "1024ths" or "" */
    const char *help;
    double value, today;            /* as set, and as in the scenario; NaN if that has no such scope */
    double device_low, device_high; /* what a device holds */
    double step;                    /* between the values that it holds */
    double low, high;               /* what `rocetune tune` searches; the device's range if it does not */
    bool is_varied;                 /* whether it does */
    bool is_logarithmic;            /* whether the range is best searched on a log scale */
    const char *const *choices;     /* of a choice: its words, ended by NULL; a value is an index. Or NULL */
    unsigned offered_choices;       /* a bit for each that the scenario's cluster has */
} rocetune_setting;

/* The settings that the scenario's jobs feel, from index 0; false after the last. */
ROCETUNE_API bool rocetune_setting_at(const rocetune_simulator *self, int index, rocetune_setting *setting);

/* Rounds to the nearest value that a device holds, and refuses one outside a device's range. */
ROCETUNE_API rocetune_status rocetune_set(rocetune_simulator *self, const char *name, double value,
                                          rocetune_message *why);

/* As --set does: "150KB", "20%" or "spray" is taken exactly. The name "preset" applies a preset. */
ROCETUNE_API rocetune_status rocetune_set_text(rocetune_simulator *self, const char *name, const char *text,
                                               rocetune_message *why);

ROCETUNE_API rocetune_status rocetune_get(const rocetune_simulator *self, const char *name, double *value,
                                          rocetune_message *why);

/* Goes back to the scenario's own settings. */
ROCETUNE_API void rocetune_reset(rocetune_simulator *self);

/* The rule among settings, which rocetune_simulate checks too: kmin is under kmax on every port. */
ROCETUNE_API rocetune_status rocetune_check_settings(const rocetune_simulator *self, rocetune_message *why);

/* ---- Simulating ---- */

typedef enum { ROCETUNE_FLUID, ROCETUNE_PACKET } rocetune_engine;

typedef struct {
    rocetune_engine engine;
    uint64_t seed;    /* the first */
    int seed_count;   /* metrics are means over so many seeds in a row */
    double tolerance; /* the error that sampling may add to the time, up to 0.5; 0 simulates everything */
    int thread_count; /* among which the seeds and workloads are shared; results do not depend on it */
    /* NULL, or called now and then on any of those threads, one call at a time. */
    void (*on_progress)(void *context, double seconds_left);
    void *context;
} rocetune_options;

/* The fluid engine, seed 1 alone, the scenario's tolerance, and one thread. */
ROCETUNE_API void rocetune_default_options(const rocetune_simulator *self, rocetune_options *options);

/* A stall, such as a PFC deadlock, is a finding about the settings and no failure. `why` then describes it.
 */
typedef enum { ROCETUNE_FINISHED, ROCETUNE_STALLED } rocetune_outcome;

/* Simulates the present settings. NULL options are the defaults. The same inputs give the same numbers. */
ROCETUNE_API rocetune_status rocetune_simulate(rocetune_simulator *self, const rocetune_options *options,
                                               rocetune_outcome *outcome, rocetune_message *why);

/* Makes a call that is simulating return ROCETUNE_INTERRUPTED soon; later calls are not affected. This alone
 * is safe from any thread, and from a signal handler. */
ROCETUNE_API void rocetune_interrupt(rocetune_simulator *self);

/* ---- The results of the last rocetune_simulate ---- */

/* From index 0; NULL after the last. Jobs that run together follow the workload that holds them. */
ROCETUNE_API const char *rocetune_metric_name(int index);
ROCETUNE_API const char *rocetune_workload_name(const rocetune_simulator *self, int index);

/* `name` is one such as "iteration_time_us". A NULL workload gives the weighted mean of all. The value is NaN
 * if the workload has no such metric, or the fabric stalled. */
ROCETUNE_API rocetune_status rocetune_metric(const rocetune_simulator *self, const char *workload,
                                             const char *name, double *value, rocetune_message *why);

/* The scenario's tune.limits, and that no buffer overflows. Guards are not simulated. */
typedef struct {
    bool hold;
    double excess; /* (value - limit) / (value + limit) of the tightest: from -1 to 1, and over 0 if broken */
    const char *metric, *workload; /* of the tightest; NULL if nothing is limited, or after a stall */
    double value, limit;
} rocetune_limits;

/* A limit may be relative to today's settings. Those are then simulated too, once for each engine, seeds and
 * tolerance in turn, with the last options but without progress. */
ROCETUNE_API rocetune_status rocetune_check_limits(rocetune_simulator *self, rocetune_limits *limits,
                                                   rocetune_message *why);

#ifdef __cplusplus
}
#endif

#endif
