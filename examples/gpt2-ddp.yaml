# GPT-2 small under PyTorch DDP: ring all-reduce over four 4-GPU servers, with half the uplink capacity.
fabric:
  type: leaf-spine
  servers: 4
  gpus_per_server: 4
  leaves: 2
  spines: 4
  link: 100Gbps
  gpu: A100
workload:
  profile: gpt2-small.csv
  framework: ddp
  sync: ring
  iterations: 1
settings: {preset: sonic, bucket: 25MiB}
tune:
  confirm: 300GB
