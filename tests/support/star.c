#include "tests/support/star.h"

enum { HOSTS = 3, PAIRS = 2, PORTS = 2 * HOSTS };

sim_traffic *star_traffic(void)
{
    static const bool is_switch[HOSTS + 1] = {[HOSTS] = true};
    static const int ports[PAIRS][2] = {{0, 5}, {2, 5}};
    static const sim_route routes[PAIRS] = {{ports[0], 1, .hop_count = 2}, {ports[1], 1, .hop_count = 2}};
    static const dcqcn_rules any_rules = {.cut_period_ps = PS_PER_US, .alpha_period_ps = PS_PER_US};
    static const dcqcn_rules *const rules[HOSTS] = {&any_rules, &any_rules, &any_rules};
    static dcqcn_marking marking[PORTS];
    static sim_network network;
    static const sim_setup setup = {&network, marking, rules, .route_count = PAIRS, .routes = routes};
    static sim_result result;
    static sim_traffic traffic;

    sim_link links[HOSTS];
    for (int host = 0; host < HOSTS; host++)
        links[host] = (sim_link){host, HOSTS, 100e9, .delay_s = 1e-6};
    for (int port = 0; port < PORTS; port++)
        marking[port] = (dcqcn_marking){1e9, 2e9, 1};
    const sim_network_plan wiring = {HOSTS + 1, HOSTS, is_switch, links, {32e6, 0, 1, 1e5, 0, true},
                                     4096,      82,    NULL};
    assert_ok(sim_network_build(&wiring, &test_memory, &network, &said));
    result = (sim_result){.ports = ARENA_NEW(&test_memory, sim_port_counters, PORTS)};
    traffic = (sim_traffic){&setup, &test_memory, &result, .stop_bytes = INFINITY, .observe_ps = SIM_NEVER};
    traffic_open(&traffic);
    require(!test_memory.exhausted);
    return &traffic;
}

sim_ps star_time_ps(const sim_engine *engine, sim_traffic *traffic, int pair_count, double wire_bytes)
{
    void *state = engine->load(traffic, 0, &(sim_backlogs){0});
    const int completion = traffic_expect(traffic, pair_count, 0);
    require(state != NULL);
    for (int pair = 0; pair < pair_count; pair++) {
        traffic_post(traffic, &traffic->pairs[pair], (int64_t)wire_bytes, completion, 0);
        engine->start(state, pair, 0);
    }
    sim_ps stopped_ps;
    assert_ok(engine->advance(state, &stopped_ps, &said));
    assert_exactly(traffic->delivered_bytes, pair_count * wire_bytes);
    return sim_agenda_next_ps(&traffic->agenda);
}
