# Llama 3 405B in the layout of its paper (arXiv 2407.21783, table 4), on 8,192 GPUs. The fabric and the GPUs' rate
# are our assumptions.
fabric: {type: rail, servers: 1024, gpus_per_server: 8, gpu: H100, leaves: 256, spines: 32, link: 400Gbps,
         switch_buffer: 256MiB}
workload:
  model: {layers: 126, hidden: 16384, mlp: 53248, heads: 128, kv_heads: 8, vocabulary: 128256}
  parallel: {tensor: 8, pipeline: 16, interleave: 8, outermost: data}
  sharding: full            # in a pipeline the gathered weights are kept
  sequence: 8192            # its long-context stage adds context: 16, with context_exchange: all-gather
  global_batch: 2048
  gpu_tflops: 544
settings: {preset: pfc-only}
