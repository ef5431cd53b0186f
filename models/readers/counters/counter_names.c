#include "models/readers/counters/counter_names.h"

#include "common/units.h"
#include "models/parsing/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* The widths are mlx5's. */
const counter_info counter_table[COUNTER_COUNT] = {
    [COUNTER_SENT_BYTES] = {"sent_bytes", 64},
    [COUNTER_SENT_PACKETS] = {"sent_packets", 64},
    [COUNTER_RECEIVED_BYTES] = {"received_bytes", 64},
    [COUNTER_PORT_SENT_BYTES] = {"port_sent_bytes", 64},
    [COUNTER_PORT_SENT_PACKETS] = {"port_sent_packets", 64},
    [COUNTER_PORT_DROPS] = {"port_drops", 64},
    [COUNTER_MARKED_PACKETS] = {"marked_packets", 64},
    [COUNTER_MARKED_ARRIVALS] = {"marked_arrivals", 64},
    [COUNTER_HOST_MARKS] = {"host_marks", 64},
    [COUNTER_CNPS_SENT] = {"cnps_sent", 64},
    [COUNTER_CNPS_HANDLED] = {"cnps_handled", 64},
    [COUNTER_CNPS_IGNORED] = {"cnps_ignored", 64},
    [COUNTER_SLOW_RESTART_CNPS] = {"slow_restart_cnps", 32},
    [COUNTER_PAUSES_RECEIVED] = {"pauses_received", 64},
    [COUNTER_PAUSES_SENT] = {"pauses_sent", 64},
    [COUNTER_PAUSED_US] = {"paused_us", 64},
    [COUNTER_PAUSING_US] = {"pausing_us", 64},
    [COUNTER_INGRESS_DROPS] = {"ingress_drops", 64},
    [COUNTER_HOST_DROPS] = {"host_drops", 64},
    [COUNTER_EGRESS_DROPS] = {"egress_drops", 64},
    [COUNTER_WRED_DROPS] = {"wred_drops", 64},
    [COUNTER_OUT_OF_SEQUENCE] = {"out_of_sequence", 32},
    [COUNTER_SEQUENCE_ERRORS] = {"sequence_errors", 32},
    [COUNTER_ACK_TIMEOUTS] = {"ack_timeouts", 32},
    [COUNTER_LINK_ERRORS] = {"link_errors", 64},
};

/* ---- Counters ---- */

static const counter_rule nic_rules[] = {
    /* mlx5 */
    {"tx_prio#_bytes", COUNTER_SENT_BYTES, SOURCE_ETHTOOL, 0},
    {"tx_prio#_packets", COUNTER_SENT_PACKETS, SOURCE_ETHTOOL, 0},
    {"rx_prio#_bytes", COUNTER_RECEIVED_BYTES, SOURCE_ETHTOOL, 0},
    {"tx_bytes_phy", COUNTER_PORT_SENT_BYTES, SOURCE_ETHTOOL, 0},
    {"rx_prio#_pause", COUNTER_PAUSES_RECEIVED, SOURCE_ETHTOOL, 0},
    {"tx_prio#_pause", COUNTER_PAUSES_SENT, SOURCE_ETHTOOL, 0},
    {"rx_prio#_pause_duration", COUNTER_PAUSED_US, SOURCE_ETHTOOL, 0},
    {"tx_prio#_pause_duration", COUNTER_PAUSING_US, SOURCE_ETHTOOL, 0},
    {"rx_prio#_discards", COUNTER_INGRESS_DROPS, SOURCE_ETHTOOL, 0},
    {"rx_prio#_buf_discard", COUNTER_HOST_DROPS, SOURCE_ETHTOOL, 0},
    {"rx_prio#_marked", COUNTER_HOST_MARKS, SOURCE_ETHTOOL, 0},
    {"rx_crc_errors_phy", COUNTER_LINK_ERRORS, SOURCE_ETHTOOL, 0},
    {"np_ecn_marked_roce_packets", COUNTER_MARKED_ARRIVALS, SOURCE_RDMA, 0},
    {"np_cnp_sent", COUNTER_CNPS_SENT, SOURCE_RDMA, 0},
    {"rp_cnp_handled", COUNTER_CNPS_HANDLED, SOURCE_RDMA, 0},
    {"rp_cnp_ignored", COUNTER_CNPS_IGNORED, SOURCE_RDMA, 0},
    {"roce_slow_restart_cnps", COUNTER_SLOW_RESTART_CNPS, SOURCE_RDMA, 0},
    {"out_of_sequence", COUNTER_OUT_OF_SEQUENCE, SOURCE_RDMA, 0},
    {"packet_seq_err", COUNTER_SEQUENCE_ERRORS, SOURCE_RDMA, 0},
    {"local_ack_timeout_err", COUNTER_ACK_TIMEOUTS, SOURCE_RDMA, 0},
    {"port_xmit_data", COUNTER_SENT_BYTES, SOURCE_RDMA, 4}, /* InfiniBand counts in words */
    {"port_rcv_data", COUNTER_RECEIVED_BYTES, SOURCE_RDMA, 4},
    {"port_xmit_packets", COUNTER_SENT_PACKETS, SOURCE_RDMA, 0},

    /* node_exporter's names for those */
    {"np_ecn_marked_roce_packets_received", COUNTER_MARKED_ARRIVALS, SOURCE_RDMA, 0},
    {"np_cnp_packets_sent", COUNTER_CNPS_SENT, SOURCE_RDMA, 0},
    {"rp_cnp_packets_handled", COUNTER_CNPS_HANDLED, SOURCE_RDMA, 0},
    {"rp_cnp_ignored_packets_received", COUNTER_CNPS_IGNORED, SOURCE_RDMA, 0},
    {"out_of_sequence_packets_received", COUNTER_OUT_OF_SEQUENCE, SOURCE_RDMA, 0},
    {"packet_sequence_errors", COUNTER_SEQUENCE_ERRORS, SOURCE_RDMA, 0},
    {"local_ack_timeout_errors", COUNTER_ACK_TIMEOUTS, SOURCE_RDMA, 0},
    {"port_data_transmitted_bytes", COUNTER_SENT_BYTES, SOURCE_RDMA, 0},
    {"port_data_received_bytes", COUNTER_RECEIVED_BYTES, SOURCE_RDMA, 0},
    {"port_packets_transmitted", COUNTER_SENT_PACKETS, SOURCE_RDMA, 0},

    /* ethtool on Cumulus Linux's own ports */
    {"HwIfOutOctets", COUNTER_PORT_SENT_BYTES, SOURCE_ETHTOOL, 0},
    {"HwIfInPfc#Pkt", COUNTER_PAUSES_RECEIVED, SOURCE_ETHTOOL, 0},
    {"HwIfOutPfc#Pkt", COUNTER_PAUSES_SENT, SOURCE_ETHTOOL, 0},
};

/* Columns of tables and keys of JSON: SONiC's, then Cumulus Linux's, EOS's and OpenConfig's. */
static const counter_rule queue_rules[] = {
    {"Counter/pkts", COUNTER_SENT_PACKETS, SOURCE_QUEUES, 0},
    {"Counter/bytes", COUNTER_SENT_BYTES, SOURCE_QUEUES, 0},
    {"Drop/pkts", COUNTER_EGRESS_DROPS, SOURCE_QUEUES, 0},
    {"WredDrp/pkts", COUNTER_WRED_DROPS, SOURCE_QUEUES, 0},
    {"EcnMarked/pkts", COUNTER_MARKED_PACKETS, SOURCE_QUEUES, 0},
    {"totalpacket", COUNTER_SENT_PACKETS, SOURCE_QUEUES, 0},
    {"totalbytes", COUNTER_SENT_BYTES, SOURCE_QUEUES, 0},
    {"droppacket", COUNTER_EGRESS_DROPS, SOURCE_QUEUES, 0},
    {"wreddroppacket", COUNTER_WRED_DROPS, SOURCE_QUEUES, 0},
    {"ecnmarkedpacket", COUNTER_MARKED_PACKETS, SOURCE_QUEUES, 0},

    {"tx-frames", COUNTER_SENT_PACKETS, SOURCE_QUEUES, 0},
    {"tx-bytes", COUNTER_SENT_BYTES, SOURCE_QUEUES, 0},
    {"tx-uc-buffer-discards", COUNTER_EGRESS_DROPS, SOURCE_QUEUES, 0},
    {"wred-discards", COUNTER_WRED_DROPS, SOURCE_QUEUES, 0},
    {"ecn-marked-frames", COUNTER_MARKED_PACKETS, SOURCE_QUEUES, 0},
    {"rx-pause-frames", COUNTER_PAUSES_RECEIVED, SOURCE_QUEUES, 0},
    {"tx-pause-frames", COUNTER_PAUSES_SENT, SOURCE_QUEUES, 0},
    {"rx-pause-duration", COUNTER_PAUSED_US, SOURCE_QUEUES, 0},
    {"tx-pause-duration", COUNTER_PAUSING_US, SOURCE_QUEUES, 0},

    {"enqueuedPackets", COUNTER_SENT_PACKETS, SOURCE_QUEUES, 0},
    {"enqueuedBytes", COUNTER_SENT_BYTES, SOURCE_QUEUES, 0},
    {"droppedPackets", COUNTER_EGRESS_DROPS, SOURCE_QUEUES, 0},
    {"Marked Packets", COUNTER_MARKED_PACKETS, SOURCE_QUEUES, 0},

    {"transmit-pkts", COUNTER_SENT_PACKETS, SOURCE_QUEUES, 0},
    {"transmit-octets", COUNTER_SENT_BYTES, SOURCE_QUEUES, 0},
    {"dropped-pkts", COUNTER_EGRESS_DROPS, SOURCE_QUEUES, 0},
    {"wred-dropped-pkts", COUNTER_WRED_DROPS, SOURCE_QUEUES, 0},
    {"ecn-marked-pkts", COUNTER_MARKED_PACKETS, SOURCE_QUEUES, 0},
    {"pause-frames-rx", COUNTER_PAUSES_RECEIVED, SOURCE_QUEUES, 0},
    {"pause-frames-tx", COUNTER_PAUSES_SENT, SOURCE_QUEUES, 0},
};

/* Drops on the way in are left out: they include all that a switch filters. */
static const counter_rule port_rules[] = {
    {"TX_OK", COUNTER_PORT_SENT_PACKETS, SOURCE_PORTS, 0},
    {"TX_DRP", COUNTER_PORT_DROPS, SOURCE_PORTS, 0},
    {"RX_ERR", COUNTER_LINK_ERRORS, SOURCE_PORTS, 0},
    {"OutOctets", COUNTER_PORT_SENT_BYTES, SOURCE_PORTS, 0},
    {"OutUcastPkts", COUNTER_PORT_SENT_PACKETS, SOURCE_PORTS, 0},
    {"OutDiscards", COUNTER_PORT_DROPS, SOURCE_PORTS, 0},
    {"FCS", COUNTER_LINK_ERRORS, SOURCE_PORTS, 0},
    {"fcsErrors", COUNTER_LINK_ERRORS, SOURCE_PORTS, 0},
    {"RxPfc", COUNTER_PAUSES_RECEIVED, SOURCE_PORTS, 0},
    {"TxPfc", COUNTER_PAUSES_SENT, SOURCE_PORTS, 0},
    {"rxFrames", COUNTER_PAUSES_RECEIVED, SOURCE_PORTS, 0},
    {"txFrames", COUNTER_PAUSES_SENT, SOURCE_PORTS, 0},
};

/* Counters whose names recur under other branches. */
static const struct {
    const char *branch;
    counter_rule rule;
} tree_rules[] = {
    {"rx-pfc-stats", {"pause-packets", COUNTER_PAUSES_RECEIVED, SOURCE_ROCE_TREE, 0}},
    {"rx-pfc-stats", {"pause-duration", COUNTER_PAUSED_US, SOURCE_ROCE_TREE, 0}},
    {"tx-pfc-stats", {"pause-packets", COUNTER_PAUSES_SENT, SOURCE_ROCE_TREE, 0}},
    {"tx-pfc-stats", {"pause-duration", COUNTER_PAUSING_US, SOURCE_ROCE_TREE, 0}},
    {"rx-roce-stats", {"no-buffer-discard", COUNTER_INGRESS_DROPS, SOURCE_ROCE_TREE, 0}},
    {"tx-roce-stats", {"unicast-no-buffer-discard", COUNTER_EGRESS_DROPS, SOURCE_ROCE_TREE, 0}},
    {"tx-roce-stats", {"roce-bytes", COUNTER_SENT_BYTES, SOURCE_ROCE_TREE, 0}},
    {"tx-roce-stats", {"roce-packets", COUNTER_SENT_PACKETS, SOURCE_ROCE_TREE, 0}},
    {"tx-ecn-stats", {"ecn-marked-packets", COUNTER_MARKED_PACKETS, SOURCE_ROCE_TREE, 0}},
    {"Transmit", {"ecn-marked-packets", COUNTER_MARKED_PACKETS, SOURCE_PORTS, 0}},
    {"ingressVoqCounters", {"droppedPackets", COUNTER_INGRESS_DROPS, SOURCE_QUEUES, 0}},
    {"Rx", {"PFC", COUNTER_PAUSES_RECEIVED, SOURCE_QUEUES, 0}},
    {"Tx", {"PFC", COUNTER_PAUSES_SENT, SOURCE_QUEUES, 0}},
};

static bool matches(const char *pattern, const char *name, int *queue)
{
    *queue = ANY_QUEUE;
    for (; *pattern; pattern++, name++)
        if (*pattern == '#' && isdigit((unsigned char)*name))
            *queue = *name - '0';
        else if (tolower((unsigned char)*pattern) != tolower((unsigned char)*name))
            return false;
    return !*name;
}

static const counter_rule *find_rule(const counter_rule *rules, int count, const char *name, int *queue)
{
    for (const counter_rule *rule = rules; rule < rules + count; rule++)
        if (matches(rule->name, name, queue))
            return rule;
    return NULL;
}

counter_key counter_of_nic(const char *name, const char *port)
{
    counter_key key = {.port = port};
    key.rule = find_rule(nic_rules, COUNT_OF(nic_rules), name, &key.queue);
    key.is_nic = key.rule && key.rule->name[0] != 'H' && strncasecmp(port, "swp", 3) != 0;
    return key;
}

const counter_rule *counter_of_switch(const char *name, bool is_by_queue)
{
    int queue;
    const counter_rule *rule =
        is_by_queue ? find_rule(queue_rules, COUNT_OF(queue_rules), name, &queue) : NULL;
    return rule ? rule : find_rule(port_rules, COUNT_OF(port_rules), name, &queue);
}

const counter_rule *counter_in_tree(const char *branch, const char *name)
{
    for (int i = 0; i < COUNT_OF(tree_rules); i++)
        if (strcasecmp(tree_rules[i].branch, branch) == 0 && strcasecmp(tree_rules[i].rule.name, name) == 0)
            return &tree_rules[i].rule;
    return NULL;
}

/* ---- Queues and ports ---- */

int counter_queue_named(const char *word)
{
    enum { MULTICAST_OFFSET = 1000 };
    static const char *const kinds[] = {"MC", "", "UC", "TC", "ALL", "VOQ"};
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        const size_t length = strlen(kinds[k]);
        if (strncasecmp(word, kinds[k], length) != 0)
            continue;
        const size_t digit_count = strspn(word + length, "0123456789");
        if (digit_count > 0 && digit_count < 3 && !word[length + digit_count])
            return (int)strtol(word + length, NULL, 10) + (k == 0 ? MULTICAST_OFFSET : 0);
    }
    return ANY_QUEUE;
}

bool counter_is_port(const char *word)
{
    static const char *const shapes[] = {"eth[0-9]*",      "en[ops][0-9]*", "mlx[0-9]_*", "rdma[0-9]*",
                                         "roce[0-9p]*",    "bond[0-9]*",    "ib[0-9p]*",  "swp[0-9]*",
                                         "ethernet[0-9]*", "et[0-9]*",      "etp[0-9]*"};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        if (tolower((unsigned char)*word) == shapes[i][0] && fnmatch(shapes[i], word, FNM_CASEFOLD) == 0)
            return strlen(word) <= MAX_PORT_NAME && strpbrk(word, "0123456789") && !strpbrk(word, " :$\"");
    return false;
}

counter_place counter_port_spelled(const char *port)
{
    counter_place place = {"", ""};
    size_t length = strnlen(port, MAX_PORT_NAME);
    if (strncasecmp(port, "Et", 2) == 0 && isdigit((unsigned char)port[2])) {
        text_format(place.port, sizeof place.port, "Ethernet%s", port + 2);
        return place;
    }
    if (length > 2 && strcmp(port + length - 2, "/1") == 0 && !cabling_is_switch_port(port))
        length -= 2;
    memcpy(place.port, port, length);
    return place;
}

/* ---- Paths and headings ---- */

static bool names_output(const char *word)
{
    return names_find(KEYS("before", "after", "snapshot", "hosts", "servers", "nodes", "nics", "switches",
                           "show", "ethtool", "S", "rdma", "statistic", "statistics", "stat", "stats", "hw",
                           "counter", "counters", "hwcounters", "sys", "sysfs", "class", "infiniband",
                           "ports", "pfc", "queue", "queues", "wred", "wredcounters", "ecn", "interface",
                           "interfaces", "qos", "roce", "nic", "pfcstat", "queuestat", "wredstat", "portstat",
                           "discards", "errors", "metrics", "exporter", "prometheus", "date", "time", "txt",
                           "json", "log", "out", "prom", "gz"),
                      word) >= 0;
}

/* The length of the word that the text begins with. A port's name may have an underscore, as mlx5_0 has. */
static size_t word_length(const char *text)
{
    const size_t length = strcspn(text, "-_./ :");
    if (strncasecmp(text, "node_exporter", strlen("node_exporter")) == 0)
        return strlen("node_exporter");
    if (strncasecmp(text, "mlx", 3) == 0 && text[length] == '_') {
        const char *number = text + length + (strncmp(text + length, "_bond_", 6) == 0 ? 6 : 1);
        return (size_t)(number - text) + strcspn(number, "-_./ :");
    }
    if (strncasecmp(text, "Et", 2) == 0 && text[length] == '/' && isdigit((unsigned char)text[length + 1]))
        return strcspn(text, "-_. :");
    return length;
}

counter_place counter_place_named(const char *name)
{
    counter_place place = {"", ""};
    for (const char *at = name; *at;) {
        char word[MAX_DEVICE_NAME + 1];
        const size_t length = word_length(at), used = strlen(place.device);
        text_format(word, sizeof word, "%.*s", (int)lesser((double)length, sizeof word), at);
        if (counter_is_port(word))
            text_format(place.port, sizeof place.port, "%s", word);
        else if (length > 0 && !names_output(word) && strcmp(word, "node_exporter") != 0)
            text_format(place.device + used, sizeof place.device - used, "%.*s%s", used > 0,
                        used > 0 ? at - 1 : "", word);
        at += length + (at[length] != '\0');
    }
    return place;
}
