tosca_definitions_version: tosca_simple_profile_for_nfv_1_0_0
description: Web traffic through a firewall, then a monitor
topology_template:
  inputs:
    client_port: {type: string}
  node_templates:
    web:
      type: tosca.nodes.nfv.FP.TackerV2
      properties:
        id: 7
        policy:
          type: ACL
          criteria:
            - name: https
              classifier:
                network_src_port_id: {get_input: client_port}
                ip_proto: 6
                destination_port_range: 443-443
        path:  # these VNFs take plain packets, with no MPLS or NSH header
          - {forwarder: firewall, capability: outside, sfc_encap: false}
          - {forwarder: firewall, capability: inside, sfc_encap: false}
          - {forwarder: monitor, capability: tap, sfc_encap: false}
  groups:
    graph:
      type: tosca.groups.nfv.VNFFG
      properties:
        number_of_endpoints: 3
        connection_point: [outside, inside, tap]
        constituent_vnfs: [firewall, monitor]
      members: [web]
