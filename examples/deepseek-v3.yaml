# DeepSeek-V3 in the layout of its report (arXiv 2412.19437), on 2,048 GPUs. The fabric, which there was InfiniBand,
# and the GPUs' rate are our assumptions.
fabric: {type: rail, servers: 256, gpus_per_server: 8, gpu: H800, leaves: 64, spines: 32, link: 400Gbps,
         switch_buffer: 64MiB}
workload:
  model: deepseek-v3.json
  parallel: {pipeline: 16, expert: 64}
  schedule: dualpipe
  dispatcher: deepep        # a token goes once to each server that has any of its experts
  expert_servers: 4         # node-limited routing
  dispatch: fp8
  overlap: [gradients, weights, experts]
  sequence: 4096
  global_batch: 15360
  gpu_tflops: 707
settings: {preset: pfc-only}
