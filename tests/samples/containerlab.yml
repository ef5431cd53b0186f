name: pod
topology:
  defaults: {kind: ceos}
  nodes:
    a:
    b: {mgmt-ipv4: 127.0.0.12}
    c: {kind: linux, group: spine}
    x: {kind: linux}
    y: {kind: linux}
  links:
    - endpoints: ["a:eth1", "c:eth1"]
    - endpoints: ["b:eth1", "c:eth2"]
      vars: {speed: 400G}
    - endpoints: ["x:eth1", "a:eth2"]
    - type: veth
      endpoints: [{node: y, interface: eth1}, {node: b, interface: eth2}]
    - endpoints: ["a:eth9", "host:tap0"]
