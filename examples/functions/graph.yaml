tosca_definitions_version: tosca_simple_profile_for_nfv_1_0_0
description: All traffic between a client and a server passes the five functions, both ways.

topology_template:
  inputs:
    client_port: {type: string}
    client_prefix: {type: string}
    server_port: {type: string}
    server_prefix: {type: string}

  node_templates:
    path:
      type: tosca.nodes.nfv.FP.TackerV2
      properties:
        id: 1
        symmetrical: true
        policy:
          type: ACL
          criteria:
            - name: client-to-server
              classifier:
                network_src_port_id: {get_input: client_port}
                ip_src_prefix: {get_input: client_prefix}
                network_dst_port_id: {get_input: server_port}
                ip_dst_prefix: {get_input: server_prefix}
        path:  # these VNFs take plain packets, with no MPLS or NSH header
          - {forwarder: firewall, capability: CP1, sfc_encap: false}
          - {forwarder: flow-monitor, capability: CP1, sfc_encap: false}
          - {forwarder: dpi, capability: CP1, sfc_encap: false}
          - {forwarder: ids, capability: CP1, sfc_encap: false}
          - {forwarder: proxy, capability: CP1, sfc_encap: false}

  groups:
    graph:
      type: tosca.groups.nfv.VNFFG
      properties:
        vendor: sfc-qplacer
        version: 1.0
        number_of_endpoints: 5
        dependent_virtual_link: [VL1, VL1, VL1, VL1, VL1]
        connection_point: [CP1, CP1, CP1, CP1, CP1]
        constituent_vnfs: [firewall, flow-monitor, dpi, ids, proxy]
      members: [path]
