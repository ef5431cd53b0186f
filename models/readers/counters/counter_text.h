/* One device's counters as text. The kinds of output may follow one another in any order:
 *
 *          rx_prio3_pause: 12                          ethtool -S
 *     mlx5_0/ports/1/hw_counters/np_cnp_sent:12        grep -r .
 *     link mlx5_0/1 np_cnp_sent 12 rp_cnp_handled 7    rdma statistic
 *     Port  TxQ  Counter/pkts  Counter/bytes           a table's header, and then its rows
 *       tx-ecn-stats                                   a branch of NVUE's tree, and then its values */
#pragma once

#include "models/readers/counters/counter_reader.h"

status counters_read_text(counter_reader *reader, message *why);
