fabric: {type: rail, servers: 4, gpus_per_server: 2, leaves: 4, spines: 2, link: 100Gbps, faults: [{between: [8, 12], speed: 25Gbps}]}
calibration: {step_latency: 1us, efficiency: 90%}
workloads:
  - {name: a, layers: [&layer {bytes: 1MB, forward: 1ms, backward: 2ms, repeat: 2}, *layer], framework: bytescheduler,
     sync: parameter-server, stragglers: [{worker: 1, compute: 2, chance: 50%}], allow: {withhold: 50%}}
  - {name: b, model: {layers: 2, hidden: 64, heads: 4, mlp: 256, vocabulary: 100}, sequence: 64, global_batch: 8,
     gpu_tflops: 10, parallel: {tensor: 2}}
settings: {preset: hpcc, kmin@spine: 200KB, partition@a: 500KB}
tune: {vary: [ecn, credit], choices: {order: [fifo]}, ranges: {kmin: [20KB, 400KB]}, limits: {pause_time: 1ms}}
