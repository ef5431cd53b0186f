# GPT-2 small on up to six workers and two parameter servers, on a cluster whose conditions change.
#
#     rocetune adapt train examples/changing.yaml
#     rocetune adapt replay examples/changing.csv
fabric:
  servers: 8
  link: 100Gbps
  switch_buffer: 16MiB
workload:
  profile: gpt2-small.csv
  framework: bytescheduler
  sync: parameter-server
  parameter_servers: 2
  piece_overhead: 300us
  iterations: 1
adapt:
  bandwidth: [5Gbps, 100Gbps]
  compute_speed: [0.5, 4]
  workers: [2, 6]
