# The K-to-1 incast that the DCQCN paper measured on hardware (Zhu et al., SIGCOMM 2015), here with K = 8 and
# one second of traffic. docs/validation.md sets our figures beside theirs.
fabric:
  type: leaf-spine
  servers: 20
  link: 40Gbps
  switch_buffer: 12MB
  payload: 1024B
workload:
  flows: dcqcn-paper-incast.csv
settings:
  kmin: 5KB
  kmax: 200KB
  pmax: 1%
  dce_tcp_g: 1020                 # g = 1/256
  dce_tcp_rtt: 55us
  rpg_time_reset: 55us
  rpg_byte_reset: 10MB            # more than a ConnectX holds, but it can be simulated
  rpg_threshold: 5
  rpg_ai_rate: 40Mbps
  rpg_hai_rate: 400Mbps           # our choice: the paper's value is not known to us
  min_time_between_cnps: 50us
  rate_reduce_monitor_period: 1us # the paper's sender cuts on every CNP,
  clamp_tgt_rate: 1               # sets its target each time,
  rate_to_set_on_first_cnp: 40Gbps
  initial_alpha_value: 1024       # and starts from line rate with alpha = 1
