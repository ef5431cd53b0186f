# What benchmark.py runs. Unlike in scenario.yaml, links are longer, CNPs are late, the first of them cuts
# deeper, and hosts take longer to start a collective.
fabric:
  servers: 16
  leaves: 4
  spines: 4
  link: 100Gbps
  switch: spectrum4
  delay: 2us
  feedback_delay: 15us
  first_cnp_share: 60%
workload: {collective: all-gather, sizes: 16MB, placement: scattered, piece_overhead: 40us}
settings: {preset: cumulus}
