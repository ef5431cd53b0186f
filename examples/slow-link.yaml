# GPT-2 small on a fabric with one slow uplink and one that has failed, where routing policies differ.
#
#     rocetune compare examples/slow-link.yaml routing=flowlet routing=spray routing=tensor-aware
fabric:
  servers: 12           # nodes 0 to 11
  leaves: 3             # 12 to 14
  spines: 4             # 15 to 18
  link: 100Gbps
  switch_buffer: 16MiB
  faults:
    - {between: [leaf 12, spine 15], speed: 25Gbps}
    - {between: [leaf 13, spine 16], speed: down}
workload:
  profile: gpt2-small.csv
  framework: bytescheduler
  sync: parameter-server
  parameter_servers: 6
  iterations: 1
tune:
  vary: [scheduler]
  choices:              # what the cluster has
    routing: [ecmp, flowlet, spray, tensor-aware]
