#include "tuner/explain/progress.h"

#include "common/clock.h"

#include <math.h>

void meter_expect(progress_meter *meter, const char *activity, double simulation_count)
{
    if (!meter)
        return;
    (void)pthread_mutex_lock(&meter->lock); /* a default mutex reports no errors */
    meter->activity = activity;
    meter->expected = meter->done + simulation_count;
    (void)pthread_mutex_unlock(&meter->lock);
}

/* The last simulations cannot share themselves among threads. */
static double seconds_left(const progress_meter *meter)
{
    const double left = greater(meter->expected - meter->done, 0);
    return meter->done > 0 ? meter->busy_s / meter->done * left / clamped(ceil(left), 1, meter->thread_count)
                           : NAN;
}

/* A run's count starts again with each pass, but its share never falls. */
static void advance(metered_run *run, double share_done)
{
    progress_meter *meter = run->meter;
    const double now_s = clock_seconds(), gained = greater(share_done - run->share_done, 0);
    (void)pthread_mutex_lock(&meter->lock);
    meter->done += gained;
    meter->busy_s += now_s - run->heard_s;
    meter->tell(meter->activity, seconds_left(meter));
    (void)pthread_mutex_unlock(&meter->lock);
    run->share_done += gained;
    run->heard_s = now_s;
}

static void hear(void *context, double done_bytes)
{
    metered_run *run = context;
    advance(run, lesser(done_bytes / run->run_bytes, 1));
}

void meter_begin(progress_meter *meter, double run_bytes, metered_run *run, run_options *options)
{
    *run = (metered_run){meter, run_bytes, .heard_s = clock_seconds()};
    if (meter)
        options->listener = (sim_listener){hear, run};
}

void meter_end(metered_run *run)
{
    if (run->meter)
        advance(run, 1);
}
