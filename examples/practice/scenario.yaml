# What the operator believes of the practice cluster, on which twelve hosts write a checkpoint to one.
# truth.yaml is what it is really like.
fabric: {servers: 16, leaves: 2, spines: 4, link: 100Gbps, switch_buffer: 16MiB}
workload: {flows: ../incast.csv}
settings: {preset: cumulus}
