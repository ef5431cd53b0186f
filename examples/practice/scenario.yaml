# What the operator believes of the practice cluster. truth.yaml is what it is really like.
fabric: {servers: 16, leaves: 4, spines: 4, link: 100Gbps, switch: spectrum4}
workload: {collective: all-gather, sizes: 16MB, placement: scattered}
settings: {preset: cumulus}
tune: {vary: [ecn, rpg_time_reset, rpg_ai_rate, rate_reduce_monitor_period]}
