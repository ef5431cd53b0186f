# A flow list: twelve hosts write a checkpoint to host 0 at once. It tunes in about ten seconds.
fabric: {type: leaf-spine, servers: 16, leaves: 2, spines: 4, link: 100Gbps, switch_buffer: 16MiB}
workload: {flows: incast.csv}
settings: {preset: cumulus}
