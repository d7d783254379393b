# A bare size, an input, user data, and traffic in by one port and out by another.
tosca_definitions_version: tosca_simple_profile_for_nfv_1_0_0
description: A packet filter
topology_template:
  inputs:
    zone: {type: string}
  node_templates:
    filter:
      type: tosca.nodes.nfv.VDU.Tacker
      capabilities:
        nfv_compute:
          properties: {num_cpus: 1, mem_size: 700 MB, disk_size: 2 GB}
      properties:
        image: cirros
        availability_zone: {get_input: zone}
        mgmt_driver: noop
        user_data_format: RAW
        user_data: |
          #!/bin/sh
          sysctl net.ipv4.ip_forward=1
    admin:
      type: tosca.nodes.nfv.CP.Tacker
      properties: {order: 0, management: true}
      requirements:
        - virtualLink: {node: management}
        - virtualBinding: {node: filter}
    outside:
      type: tosca.nodes.nfv.CP.Tacker
      properties: {order: 1, anti_spoofing_protection: false}
      requirements:
        - virtualLink: {node: traffic}
        - virtualBinding: {node: filter}
    inside:
      type: tosca.nodes.nfv.CP.Tacker
      properties: {order: 2, anti_spoofing_protection: false}
      requirements:
        - virtualLink: {node: traffic}
        - virtualBinding: {node: filter}
    management:
      type: tosca.nodes.nfv.VL
      properties: {network_name: net_mgmt}
    traffic:
      type: tosca.nodes.nfv.VL
      properties: {network_name: net0}
