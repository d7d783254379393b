tosca_definitions_version: tosca_simple_profile_for_nfv_1_0_0
description: A traffic monitor
topology_template:
  node_templates:
    probe:
      type: tosca.nodes.nfv.VDU.Tacker
      properties: {image: cirros, flavor: m1.tiny}
    tap:
      type: tosca.nodes.nfv.CP.Tacker
      properties: {anti_spoofing_protection: false}
      requirements:
        - virtualLink: {node: traffic}
        - virtualBinding: {node: probe}
    traffic:
      type: tosca.nodes.nfv.VL
      properties: {network_name: net0}
