# What `all_reduce_perf -b 1M -e 1G -f 4` would measure on four 8-GPU servers of a rail fabric.
fabric: {type: rail, servers: 4, gpus_per_server: 8, leaves: 16, spines: 2, link: 400Gbps}
workload: {collective: all-reduce, sizes: [1MiB, 1GiB], size_factor: 4}
tune:
  vary: [ecn, queue_pairs]
