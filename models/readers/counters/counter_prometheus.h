/* Lines of Prometheus's text format, from node_exporter and rdma_exporter:
 *
 *     node_infiniband_np_cnp_packets_sent_total{device="mlx5_0",port="1"} 1.2e+06
 *     node_ethtool_received_prio3_pause{device="eth0",instance="gpu1:9100"} 12 1735689600000
 *     rdma_roce_pfc_pause_frames_total{device="mlx5_0",direction="rx",port="1",priority="3"} 12 */
#pragma once

#include "models/readers/counters/counter_reader.h"

/* It takes the line apart. */
bool counters_is_metric(const char *line);

status counters_read_metric(counter_reader *reader, char *line, message *why);
