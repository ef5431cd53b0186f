# GPT-2 small on a ring of eight workers. One has a slow GPU, and another a slow link.
#
#     rocetune compare examples/stragglers.yaml remedy=relay remedy=withhold remedy=rebalance remedy=in-turn
fabric:
  servers: 8
  link: 100Gbps
  switch_buffer: 16MiB
workload:
  profile: gpt2-small.csv
  framework: ddp
  stragglers:
    - {worker: 2, compute: 3}      # takes three times as long
    - {worker: 5, link: 25Gbps}    # add `chance: 30%` to slow only some iterations
  allow:                           # these change the training itself
    withhold: 50%                  # of the iterations
    rebalance_from: 8              # each worker's batch size today
tune:
  vary: [bucket]
  choices:
    remedy: [none, relay, withhold, rebalance, in-turn]
