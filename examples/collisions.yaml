# A ring that crosses the spines, on a fabric where only the switches may be changed. It tunes in seconds.
fabric: {servers: 16, leaves: 4, spines: 4, link: 100Gbps, switch: spectrum4}
workload: {collective: all-gather, sizes: 16MB, placement: scattered}
settings: {preset: cumulus}
tune: {vary: [ecn]}
