/* sweep SCENARIO: how the iteration time and the PFC pause depend on kmax. Build it with CMake, or with
 *
 *     cc sweep.c $(pkg-config --cflags --libs rocetune) -o sweep
 */
#include <rocetune.h>

#include <stdio.h>

static bool try_kmax(rocetune_simulator *simulator, double kmax_bytes, rocetune_message *why)
{
    rocetune_options options;
    rocetune_default_options(simulator, &options);
    options.seed_count = 4;

    rocetune_outcome outcome;
    rocetune_limits limits;
    double time_us, pause_us;
    if (rocetune_set(simulator, "kmax", kmax_bytes, why) != ROCETUNE_OK ||
        rocetune_simulate(simulator, &options, &outcome, why) != ROCETUNE_OK ||
        rocetune_metric(simulator, NULL, "iteration_time_us", &time_us, why) != ROCETUNE_OK ||
        rocetune_metric(simulator, NULL, "pause_time_us", &pause_us, why) != ROCETUNE_OK ||
        rocetune_check_limits(simulator, &limits, why) != ROCETUNE_OK)
        return false;
    if (outcome == ROCETUNE_STALLED)
        printf("kmax %.0f KB: stalls\n", kmax_bytes / 1e3);
    else
        printf("kmax %.0f KB: %.1f us, %.1f us of pause, %s the limits\n", kmax_bytes / 1e3, time_us,
               pause_us, limits.hold ? "within" : "beyond");
    return true;
}

int main(int count, char **words)
{
    if (count != 2) {
        (void)fputs("usage: sweep SCENARIO\n", stderr);
        return 2;
    }
    rocetune_simulator *simulator;
    rocetune_message why;
    bool is_well = rocetune_load(words[1], NULL, &simulator, &why) == ROCETUNE_OK &&
                   rocetune_set_text(simulator, "kmin", "100KB", &why) == ROCETUNE_OK;
    for (int kmax_kb = 200; is_well && kmax_kb <= 6400; kmax_kb *= 2)
        is_well = try_kmax(simulator, kmax_kb * 1e3, &why);
    if (!is_well)
        (void)fprintf(stderr, "sweep: %s\n", why.text);
    rocetune_free(simulator);
    return is_well ? 0 : 1;
}
