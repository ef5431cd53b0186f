/* How many channels NCCL opens, and how much each may have in flight. */
#pragma once

#include "models/nccl/nccl.h"

double nccl_nic_bytes_per_s(const fabric *net);

/* The most that NCCL plans on one channel, before it doubles them. */
double nccl_channel_bytes_per_s(const fabric *net);

int nccl_channels(const nccl *library, nccl_shape shape);
int nccl_nvls_channels(const nccl *library, nccl_shape shape);
int nccl_queue_pairs(const nccl *library, nccl_shape shape, nccl_use use);

/* One rank's bytes in flight to one peer, on one channel. */
double nccl_send_window_bytes(const nccl *library, nccl_shape shape, collective_kind kind);

/* Whether servers can reduce in their NVLink switches. */
bool nccl_has_nvls(const fabric *net, const nccl_options *options, nccl_shape shape);
