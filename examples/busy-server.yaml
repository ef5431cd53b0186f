# GPT-2 small on four workers that share one parameter server, whose link is the bottleneck.
#
#     rocetune compare examples/busy-server.yaml order=fifo order=priority order=staggered
fabric:
  servers: 5
  link: 100Gbps
  switch_buffer: 16MiB
workload:
  profile: gpt2-small.csv
  framework: ddp
  sync: parameter-server
  warm_up: 2
tune:
  vary: [bucket]
  choices:
    order: [all-at-once, fifo, priority, staggered]
