/* What is particular to one driver, and what surrounds a push. */
#include "tests/support/practice.h"
#include "tests/support/sql.h"

#include <stdlib.h>

#define OTHER_KEY "sha256//AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="

static void set_up(const char *driver, int count, const char *option)
{
    start_switches(driver, count, option);
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    set_advice("{\"kmin\": 400000}");
}

TEST(only_what_changes_is_sent)
{
    set_up(NULL, 3, NULL);
    (void)output_of(PUSH " --apply");
    const char *writes = writes_received(3);
    assert_contains(writes, "rev=changeset%2Fpractice%2F1 {\"min-threshold\": 400000, \"ecn\": \"enable\"}");
    assert_contains(writes, "\"config\": {\"name\": \"ROCE_ECN\", \"green-min-threshold\": \"400000\"}");
    assert_contains(writes, "400000 bytes maximum-threshold 1500000 bytes max-mark-probability 100 weight 0");
    assert_null(strstr(writes, "SPARE"));
    assert_null(strstr(writes, "_yes"));
}

TEST(nvue_knows_every_final_state)
{
    static const char *const failures[] = {"invalid",    "verify_error", "ready_error",  "apply_error",
                                           "apply_fail", "ays_fail",     "confirm_fail", "ignore_fail",
                                           "ays",        "inactive",     "detached"};
    set_up("nvue", 1, NULL);
    const char *before = configurations(1);
    for (int i = 0; i < COUNT_OF(failures); i++) {
        plan_fault(1, failures[i]);
        const finished run = rocetune(PUSH " --apply");
        assert_shows(run.out, formatted(" %s: The configuration was not accepted", failures[i]));
        assert_null(strstr(run.out, ".."));
        assert_int_equal(run.exit_code, 1);
        assert_shows(run.out, "leaf01 unchanged");
        assert_string_equal(configurations(1), before);
    }
    static const char *const successes[] = {"applied", "auto_save", "ays", "ignore_fail"};
    for (int i = 0; i < COUNT_OF(successes); i++) {
        plan_fault(1, successes[i]);
        const json_t *is_saved = at(json_of(PUSH " --apply --override-warnings"), "switches.0.saved");
        assert_int_equal(json_is_true(is_saved), i > 0);
        (void)output_of(ROLLBACK " --apply");
    }
    replace_text("inventory.yaml", "defaults:\n", "defaults:\n  apply_timeout: 200ms\n");
    plan_fault(1, "pondering");
    assert_string_equal(text_at(json_of_failure(PUSH " --apply"), "switches.0.state"), "unknown");
}

TEST(nvue_in_a_lossy_mode_is_not_pushed_to_but_is_rolled_back)
{
    static const char *const modes[] = {"\"lossy\"", "\"lossy-multi-tc\""};
    set_up("nvue", 1, NULL);
    replace_text("leaf01.json", "\"lossless\"", "\"lossless-single-ipool\"");
    (void)output_of(PUSH " --apply");
    const char *pushed = configurations(1), *writes = writes_received(1);
    set_advice("{\"kmin\": 500000}");
    for (int i = 0; i < COUNT_OF(modes); i++) {
        write_text("leaf01.json", pushed);
        replace_text("leaf01.json", "\"lossless-single-ipool\"", modes[i]);
        const finished run = rocetune(PUSH " --apply --accept-drift --override-warnings --json");
        assert_int_equal(run.exit_code, 1);
        assert_contains(text_at(parsed(run.out), "switches.0.problem"), "lossy");
        assert_string_equal(writes_received(1), writes);
    }
    assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.0.state"), "restored");
    assert_int_equal(json_object_size(at(parsed(configurations(1)), "qos.congestion-control")), 0);
}

TEST(a_restconf_clash_is_tried_again_and_a_failure_is_not)
{
    set_up("sonic-restconf", 1, NULL);
    plan_fault(1, "500");
    assert_exits(PUSH " --apply", 1, "leaf01");
    plan_fault(1, "busy");
    (void)output_of(PUSH " --apply");
}

TEST(a_write_without_a_clear_answer_stays_in_the_journal)
{
    static const char *const faults[] = {"503", "fail-later"};
    set_up("sonic-restconf", 1, NULL);
    const char *before = configurations(1);
    for (int i = 0; i < COUNT_OF(faults); i++) {
        plan_fault(1, faults[i]);
        assert_string_equal(text_at(json_of_failure(PUSH " --apply"), "switches.0.state"), "unknown");
        assert_names(text_at(json_of(ROLLBACK " --apply"), "switches.0.remark"), "rollback");
        replace_text("leaf01.json", "\"150000\"", "\"400000\""); /* and now it does */
        assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.0.state"), "restored");
        assert_string_equal(configurations(1), before);
    }
    plan_fault(1, "503");
    (void)rocetune(PUSH " --apply");
    run_sql("rocetune.db", "UPDATE journal SET updated = updated - 200");
    assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.0.remark"), "");
    assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.0.state"), "nothing to do");
}

TEST(nvue_asks_after_no_revision_that_it_was_not_given_and_leaves_marking_off)
{
    set_up("nvue", 1, NULL);
    plan_fault(1, "401 write");
    assert_string_equal(text_at(json_of_failure(PUSH " --apply"), "switches.0.state"), "not changed");
    assert_null(strstr(read_whole("leaf01.log", NULL), "rocetune-"));
    (void)output_of(PUSH " --apply");
    replace_text("leaf01.json", "\"ecn\": \"enable\"", "\"ecn\": \"disable\"");
    (void)output_of(ROLLBACK " --apply");
    assert_contains(configurations(1), "disable");
    assert_null(strstr(configurations(1), "400000"));
}

TEST(eos_remarks_on_a_weight_and_refuses_while_a_timer_runs)
{
    set_up("eapi", 1, NULL);
    replace_text("leaf01.json", "weight 0", "weight 12");
    assert_names(text_at(json_of(PUSH), "switches.0.remark"), "averaged");
    plan_fault(1, "hang");
    const child pushing = start_rocetune(PUSH " --apply", 0);
    for (; !strstr(configurations(1), "400000"); pause_briefly())
        require(is_running(pushing));
    assert_names(text_at(json_of_failure(PUSH), "switches.0.problem"), "commit timer", "rocetune-");
}

TEST(each_switch_gets_the_thresholds_of_its_tier_and_speed)
{
    start_switches("sonic-restconf", 3, NULL);
    make_study("fabric: {servers: 4, leaves: 2, spines: 1, link: 100Gbps, uplink: 400Gbps}\n" FLOW_WORKLOAD);
    set_advice("{\"kmin\": 100000, \"kmin@spine\": 70000}");
    replace_text("inventory.yaml", "leaf02,", "leaf02, tier: spine,");
    replace_text(
        "inventory.yaml", "leaf03,",
        "leaf03, tier: leaf, profiles: [{profile: UP, speed: 400G}, {profile: ROCE_ECN, speed: 100G}],");
    replace_text("leaf03.json", "\"Eth1/2:3\": \"ROCE_ECN\"", "\"Eth1/2:3\": \"UP\"");
    replace_text("leaf03.json", "\"LOSSY\": {", "\"UP\": {");
    replace_text("leaf03.json", "ECN_NONE", "ECN_GREEN");
    json_t *pushed = json_of(PUSH " --apply --accept-drift");
    assert_exactly(number_at(pushed, "switches.0.profiles.0.to.kmin"), 100e3);
    assert_names(text_at(pushed, "switches.0.remark"), "tier", "speed");
    assert_exactly(number_at(pushed, "switches.1.profiles.0.to.kmin"), 70e3);
    assert_exactly(number_at(pushed, "switches.1.profiles.0.to.kmax"), 6e6);
    assert_exactly(number_at(pushed, "switches.2.profiles.0.to.kmin"), 400e3);
    assert_contains(read_whole("leaf03.json", NULL), "\"green-min-threshold\": \"100000\"");

    set_advice("{\"kmax\": 4000000}");
    assert_exits(PUSH, 2, "kmax", "sonic-restconf", "12.48MB");
    set_advice("{\"kmax\": 1500000, \"pmax\": 0.125}");
    assert_exits(PUSH, 2, "pmax", "12.5%");
    set_advice("{\"pmax\": 1}");
    replace_text("inventory.yaml", "tier: spine", "tier: core");
    assert_exits(PUSH, 2, "inventory.yaml:7", "spine ports");
}

TEST(names_from_a_switch_stay_data)
{
    set_up(NULL, 3, NULL);
    replace_text("leaf01.json", "\"swp1\": {}",
                 "\"swp1\": {\"qos\": {\"congestion-control\": {\"profile\": \"../a b?rev=1#\"}}}");
    replace_text("leaf01.json", "\"congestion-control\": {}",
                 "\"congestion-control\": {\"../a b?rev=1#\": {\"3\": {\"ecn\": \"enable\"}}}");
    replace_text("leaf03.json", "\"SPARE\"", "\"A;reload\"");
    replace_text("leaf03.json", "\"Ethernet2\": \"ROCE\"", "\"Ethernet2\": \"A;reload\"");
    assert_names(text_at(json_of_failure(PUSH " --apply"), "switches.2.problem"), "'A;reload'");
    replace_text("leaf03.json", "\"Ethernet2\": \"A;reload\"", "\"Ethernet2\": \"ROCE\"");
    (void)output_of(PUSH " --apply");
    assert_contains(writes_received(1), "/..%2Fa%20b%3Frev%3D1%23/traffic-class/3?rev=");
    replace_text("inventory.yaml", "leaf03,", "leaf03, profile: \"ROCE\\nreload\",");
    assert_names(rocetune(PUSH " --apply").out, "leaf03", "'ROCE?reload'");
    assert_null(strstr(writes_received(3), "reload"));
}

TEST(eos_thresholds_in_other_units_go_back_in_their_own_words)
{
    set_up("eapi", 1, NULL);
    replace_text(
        "leaf01.json",
        "\"tx-queue 3\": \"random-detect ecn minimum-threshold 150 kbytes maximum-threshold 1500 kbytes max-mark-probability 100",
        "\"uc-tx-queue 3\": \"random-detect ecn minimum-threshold 7 segments maximum-threshold 2 mbytes");
    const char *before = configurations(1);
    assert_contains(output_of(PUSH " --apply --accept-drift"), "7 segments / 2 mbytes / 100%");
    (void)output_of(ROLLBACK " --apply");
    assert_string_equal(configurations(1), before);
}

TEST(secrets_come_from_the_environment_and_are_kept_nowhere)
{
    set_up(NULL, 3, "--client-certificates");
    replace_text("inventory.yaml", "netrc: netrc", "password_env: SWITCH_PASSWORD");
    require(unsetenv("SWITCH_PASSWORD") == 0);
    assert_exits(PUSH, 2, "SWITCH_PASSWORD");
    require(setenv("SWITCH_PASSWORD", "wrong", 1) == 0);
    assert_names(text_at(json_of_failure(PUSH), "switches.0.problem"), "401");
    require(setenv("SWITCH_PASSWORD", PASSWORD, 1) == 0 &&
            setenv("https_proxy", "http://127.0.0.1:1", 1) == 0);
    const finished run = rocetune(PUSH " --apply");
    require(unsetenv("https_proxy") == 0);
    assert_int_equal(run.exit_code, 0);
    size_t length;
    const char *stored = read_whole("rocetune.db", &length);
    assert_null(memmem(stored, length, PASSWORD, strlen(PASSWORD)));
    assert_null(strstr(run.out, PASSWORD));

    replace_text("inventory.yaml", "  client_cert: client.pem\n  client_key: client.key\n", "");
    assert_exits(PUSH, 1, "leaf01", " 2 ");
    replace_text("inventory.yaml", "  ca_file: ca.pem\n", "");
    assert_contains(rocetune(PUSH).out, "ca_file");
}

TEST(a_certificate_for_another_name_is_refused)
{
    set_up(NULL, 1, NULL);
    replace_text("inventory.yaml", "//127.0.0.1", "//localhost");
    assert_contains(rocetune(PUSH).out, "localhost");
    assert_false(file_exists("leaf01.log"));
}

static const char *key_hash_of(const char *certificate)
{
    const finished run =
        shell(formatted("openssl x509 -in %s -pubkey -noout | openssl pkey -pubin -outform der |"
                        " openssl dgst -sha256 -binary | openssl base64 -A",
                        certificate));
    require(run.exit_code == 0);
    return formatted("sha256//%.44s", run.out);
}

TEST(a_factory_certificate_is_trusted_by_its_pinned_key)
{
    set_up(NULL, 1, "--factory-certificate");
    const char *inventory = read_whole("inventory.yaml", NULL), *before = configurations(1);
    const finished by_copy = rocetune(PUSH);
    assert_int_equal(by_copy.exit_code, 1);
    assert_contains(by_copy.out, "pinned_key");
    assert_null(strstr(by_copy.out, "ca_file"));
    assert_false(file_exists("leaf01.log"));

    require(shell("openssl x509 -in ca.pem -pubkey -noout >key.pem").exit_code == 0);
    const char *pins[] = {key_hash_of("ca.pem"), "key.pem",
                          formatted(OTHER_KEY ";%s", key_hash_of("ca.pem"))};
    for (int i = 0; i < COUNT_OF(pins); i++) {
        write_text("inventory.yaml", inventory);
        replace_text("inventory.yaml", "leaf01,", formatted("leaf01, pinned_key: '%s',", pins[i]));
        assert_string_equal(text_at(json_of(PUSH " --apply"), "switches.0.state"), "changed");
        (void)output_of(ROLLBACK " --apply");
        assert_string_equal(configurations(1), before);
    }
}

/* A practice switch logs a request before it looks at the login. */
TEST(another_key_than_the_pinned_one_gets_no_request_even_with_a_trusted_certificate)
{
    set_up(NULL, 2, NULL);
    const char *inventory = read_whole("inventory.yaml", NULL);
    replace_text("inventory.yaml", "leaf01,", "leaf01, pinned_key: '" OTHER_KEY "',");
    assert_exits(PUSH " --apply --only leaf01", 1, "leaf01");
    assert_false(file_exists("leaf01.log"));

    write_text("inventory.yaml", inventory);
    replace_text("inventory.yaml", "ca_file: ca.pem", formatted("pinned_key: %s", key_hash_of("ca.pem")));
    plan_fault(1, "wrong-certificate");
    assert_exits(PUSH " --apply --only leaf01", 1, "leaf01");
    assert_false(file_exists("leaf01.log"));

    write_text("inventory.yaml", inventory);
    replace_text("inventory.yaml", "ca_file: ca.pem", "pinned_key: " OTHER_KEY);
    replace_text("inventory.yaml", "leaf02,", "leaf02, ca_file: ca.pem,");
    assert_string_equal(text_at(json_of(PUSH " --only leaf02"), "switches.0.state"), "would change");
}

TEST(bad_inventories_are_refused_without_quoting_secrets)
{
    static const char *const cases[][2] = {
        {"driver: nvue, url: 'http://switch.invalid'", "inventory.yaml:2: url"},
        {"driver: nvue, url: 'http://127.0.0.1.invalid'", "loopback"},
        {"driver: nvue, url: 'file:///tmp'", "https://HOST"},
        {"driver: nvue, url: 'https://127.0.0.1/nvue_v1'", "path"},
        {"driver: nvue, url: 'https://admin:hunter2@127.0.0.1'", "password_env"},
        {"driver: nvue, url: 'https://127.0.0.1', password: hunter2", "password_env"},
        {"driver: nvue, url: 'https://127.0.0.1', user: a, password_env: hunter2", "variable"},
        {"driver: nvu, url: 'https://127.0.0.1'", "'nvue'"},
        {"url: 'https://127.0.0.1'", "driver"},
        {"driver: nvue, url: 'https://127.0.0.1', ca_file: absent.pem", "absent.pem"},
        {"driver: nvue, url: 'https://127.0.0.1', pinned_key: ''", "pinned_key"},
        {"driver: nvue, url: 'https://127.0.0.1', pinned_key: sha256//AAAA", "pinned_key"},
        {"driver: nvue, url: 'https://127.0.0.1', pinned_key: '" OTHER_KEY ";'", "pinned_key"},
        {"driver: nvue, url: 'https://127.0.0.1', pinned_key: absent.pem", "absent.pem"},
        {"driver: nvue, url: 'https://127.0.0.1', pinned_key: flows.csv", "-pubkey"},
        {"driver: nvue, url: 'https://127.0.0.1', ca_file: flows.csv, pinned_key: " OTHER_KEY, "ca_file"},
        {"driver: nvue, url: 'http://127.0.0.1', pinned_key: " OTHER_KEY, "https"},
        {"driver: nvue, url: 'https://127.0.0.1'}\n- {name: b, driver: eapi, url: 'https://127.0.0.1:443/'",
         "url 'https://127.0.0.1"},
    };
    make_study(STAR_FABRIC FLOW_WORKLOAD);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("inventory.yaml", formatted("switches:\n- {name: a, %s}\n", cases[i][0]));
        assert_exits(PUSH, 2, cases[i][1]);
        assert_null(strstr(rocetune(PUSH).err, "hunter2"));
    }
    assert_exits("push", 2, "--inventory");
}

TEST(keep_unconfirmed_and_unfinished_studies_are_not_pushed)
{
    start_switches(NULL, 1, NULL);
    make_study(STAR_FABRIC FLOW_WORKLOAD "settings: {kmin: 7KB}\ntune: {confirm: 0}\n");
    assert_names(output_of(PUSH " --apply"), "study 1", "keep");
    assert_false(file_exists("leaf01.log"));
    set_advice("{\"kmin\": 400000}");
    assert_contains(rocetune(PUSH).err, "--unconfirmed");
    assert_exits(PUSH " --apply", 2, "--unconfirmed");
    assert_names(text_at(json_of(PUSH " --apply --unconfirmed --accept-drift"), "switches.0.remark"),
                 "7KB / 1.5MB / 100%");
    run_sql("rocetune.db", "UPDATE study SET result = NULL");
    assert_exits(PUSH " --apply --unconfirmed", 2, "rocetune resume");
    assert_string_equal(text_at(json_of(ROLLBACK " --apply"), "switches.0.state"), "restored");
}

TEST(rollback_notices_switches_that_are_missing_or_moved)
{
    set_up(NULL, 2, NULL);
    (void)output_of(PUSH " --apply");
    replace_text("inventory.yaml", "  - {name: leaf02", "#");
    assert_contains(rocetune(ROLLBACK).err, "leaf02");
    replace_text("inventory.yaml", "//127.0.0.1", "//localhost");
    assert_exits(ROLLBACK " --apply", 2, "leaf01", "https://127.0.0.1:");
}

TEST(a_switch_that_others_changed_is_not_counted_among_those_that_failed)
{
    set_up("sonic-restconf", 2, NULL);
    (void)output_of(PUSH " --apply");
    replace_text("leaf01.json", "400000", "450000");
    const char *writes = writes_received(1);
    for (int is_applying = 0; is_applying <= 1; is_applying++) {
        const finished run =
            rocetune(formatted(ROLLBACK " --json --only leaf01%s", is_applying ? " --apply" : ""));
        assert_int_equal(run.exit_code, 1);
        assert_string_equal(text_at(parsed(run.out), "switches.0.state"), "changed by others");
        assert_null(strstr(run.err, "failed"));
    }
    plan_fault(2, "refuse");
    const finished mixed = rocetune(ROLLBACK " --apply");
    assert_contains(mixed.err, "leaf02 failed");
    assert_contains(mixed.err, "leaf01");
    assert_string_equal(writes_received(1), writes);
    json_t *forced = json_of(ROLLBACK " --overwrite");
    assert_exactly(number_at(forced, "switches.0.profiles.0.from.kmin"), 450000);
    assert_exactly(number_at(forced, "switches.0.profiles.0.to.kmin"), 150000);
}

TEST(rollback_tells_the_wrong_database_from_one_that_has_undone_all)
{
    set_up(NULL, 2, NULL);
    (void)output_of("tune scenario.yaml --trials 1 --db other.db");
    (void)output_of(PUSH " --apply");
    assert_names(rocetune(ROLLBACK " --apply --db other.db").err, "--db");
    assert_contains(output_of(ROLLBACK), "--apply");
    (void)output_of(ROLLBACK " --apply");
    const finished again = rocetune(ROLLBACK);
    assert_string_equal(again.err, "");
    assert_null(strstr(again.out, "--apply"));
}

TEST(aristas_own_client_works_with_the_practice_switch)
{
    set_up("eapi", 1, NULL);
    const finished run = wait_for(start_process(
        WORDS("/usr/bin/python3", "-B", formatted("%s/tests/tuner/pyeapi_session.py", SOURCE_FOLDER)), 0));
    if (run.exit_code != 0)
        fail_at(__FILE__, __LINE__, "%s", run.err);
    assert_exactly(number_at(json_of(PUSH), "switches.0.profiles.0.from.kmin"), 222000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PROGRAM(only_what_changes_is_sent),
        WITH_PROGRAM(nvue_knows_every_final_state),
        WITH_PROGRAM(nvue_in_a_lossy_mode_is_not_pushed_to_but_is_rolled_back),
        WITH_PROGRAM(a_restconf_clash_is_tried_again_and_a_failure_is_not),
        WITH_PROGRAM(a_write_without_a_clear_answer_stays_in_the_journal),
        WITH_PROGRAM(nvue_asks_after_no_revision_that_it_was_not_given_and_leaves_marking_off),
        WITH_PROGRAM(eos_remarks_on_a_weight_and_refuses_while_a_timer_runs),
        WITH_PROGRAM(each_switch_gets_the_thresholds_of_its_tier_and_speed),
        WITH_PROGRAM(names_from_a_switch_stay_data),
        WITH_PROGRAM(eos_thresholds_in_other_units_go_back_in_their_own_words),
        WITH_PROGRAM(secrets_come_from_the_environment_and_are_kept_nowhere),
        WITH_PROGRAM(a_certificate_for_another_name_is_refused),
        WITH_PROGRAM(a_factory_certificate_is_trusted_by_its_pinned_key),
        WITH_PROGRAM(another_key_than_the_pinned_one_gets_no_request_even_with_a_trusted_certificate),
        WITH_PROGRAM(bad_inventories_are_refused_without_quoting_secrets),
        WITH_PROGRAM(keep_unconfirmed_and_unfinished_studies_are_not_pushed),
        WITH_PROGRAM(rollback_notices_switches_that_are_missing_or_moved),
        WITH_PROGRAM(a_switch_that_others_changed_is_not_counted_among_those_that_failed),
        WITH_PROGRAM(rollback_tells_the_wrong_database_from_one_that_has_undone_all),
        WITH_PROGRAM(aristas_own_client_works_with_the_practice_switch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
