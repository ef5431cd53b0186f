# What benchmark.py runs. Unlike in scenario.yaml, links are longer, buffers are smaller, CNPs are late, and the
# first of them cuts deeper.
fabric:
  servers: 16
  leaves: 2
  spines: 4
  link: 100Gbps
  switch_buffer: 14MiB
  delay: 2us
  feedback_delay: 15us
  first_cnp_share: 60%
workload: {flows: ../incast.csv}
settings: {preset: cumulus}
