# Switch and NIC settings serve every job, so this study weighs two. Each is simulated alone on the fabric;
# together.yaml has jobs that meet.
fabric: {type: leaf-spine, servers: 16, leaves: 2, spines: 2, link: 100Gbps, uplink: 200Gbps}
workloads:
  - name: training
    weight: 3
    layers:
      - {name: block, parameters: 3000000, forward: 300us, backward: 600us, repeat: 4}
    placement: scattered
    iterations: 1
  - name: checkpoint
    weight: 1
    flows: incast.csv
settings:
  preset: cumulus
  kmin@200Gbps: 400KB   # otherwise thresholds scale with a port's speed
tune:
  vary: [ecn@leaf, ecn@spine, rpg_time_reset, rpg_ai_rate, bucket]
  limits: {pause_time: current, queue_delay: 300us}
  confirm: 400GB
