# Two jobs whose traffic meets on one pair of uplinks. Alone, the bulk job gains from deep queues and the
# other never meets one. Together, its short messages wait in them. See docs/reference/workloads.md.
fabric:
  servers: 8
  leaves: 2
  spines: 1
  link: 100Gbps
  switch_buffer: 32MB
workload:
  together:
    - {name: bulk, servers: [0-2, 4-6], collective: all-to-all, sizes: 32MB}
    - {name: small, servers: [3, 7], collective: all-reduce, sizes: 256KB}
tune:
  vary: [ecn, dcqcn]
