- header:
    model: SN5600
- set:
    interface:
      eth0: {ip: {address: {dhcp: {}}}}
      swp1-2s0-3,swp5:
        link: {speed: 100G}
      swp31-32:
        link: {speed: 400G}
        qos: {congestion-control: {profile: FAST}}
    qos:
      congestion-control:
        default-global:
          traffic-class:
            0,3: {min-threshold: 200000}
        FAST:
          traffic-class:
            '3': {ecn: enable, min-threshold: 600000, max-threshold: 3000000, probability: 20}
      roce:
        enable: on
        mode: lossless
