# A 70-billion-parameter dense model on 1,024 GPUs of a shared, 2:1 oversubscribed rail fabric.
fabric:
  type: rail              # GPU k of every server in a group goes to that group's leaf k
  servers: 128
  gpus_per_server: 8
  leaves: 32
  spines: 16
  link: 400Gbps
  delay: 1us
  gpu: H100
  switch_buffer: 64MiB
  routing: ecmp
workload:
  model: {layers: 80, hidden: 8192, mlp: 28672, heads: 64, kv_heads: 8, vocabulary: 128256}
  framework: megatron     # 1F1B pipeline; 4-byte gradient reduce-scatter, 2-byte weight all-gather
  parallel: {tensor: 8, pipeline: 4, data: 32}
  sequence: 8192
  micro_batch: 1
  global_batch: 512
  gpu_tflops: 450         # sustained, per GPU
  placement: scattered    # servers in seeded random order; or packed
settings: {kmin: 150KB, kmax: 1500KB, pmax: 100%, bucket: 160MB}
tune:
  vary: [ecn, dcqcn, scheduler]
