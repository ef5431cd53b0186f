# GPT-2 small (124 million parameters) on four workers and two parameter servers. `make demo` tunes this.
#
# The layer sizes are the model's own. The times are estimates from FLOPs, for 8 sequences of 1,024 tokens
# on a GPU that sustains 150 TFLOP/s; for your own job, use measured ones.
fabric:
  type: leaf-spine
  servers: 6
  leaves: 2
  spines: 2
  link: 100Gbps
  switch_buffer: 16MiB
workload:
  profile: gpt2-small.csv
  framework: bytescheduler
  sync: parameter-server
  parameter_servers: 2
  piece_overhead: 100us
  iterations: 1
settings:               # what runs today; the NICs have NVIDIA's defaults
  preset: cumulus
  partition: 4MB
  credit: 16MB
tune:
  vary: [ecn, dcqcn, scheduler]
  confirm: 300GB        # bytes to simulate as packets; the default is 1.5TB
