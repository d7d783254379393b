---
upgrade:
  - |
    A ``vnflcm`` request that names ``sfc_qplacer`` is refused if it has a duplicate key or NaN, or
    is past the graph API's limits on a body. Of two equal keys the last used to win: remove the first.
  - |
    If Tacker runs on several hosts, give them one ``[coordination] backend_url``. The LCM filter
    takes Tacker's locks to plan for one request at a time on a VNF instance.
fixes:
  - |
    A graph that is over a limit once its packages are written out is refused. One that was stored
    and could not be deleted now can be.
  - |
    A server of one graph is no longer taken for another plan's, which let that plan's room be
    given away. Nor does a repeated ``vnflcm`` request free the room of the first.
  - |
    A package whose operation never reached tacker-conductor is undone with no restart.
  - |
    A 409 from a service is retried even after an outage of that service.
  - |
    A heal or delete is taken back, and does not go on to fail, if the graph's user has left and
    Keystone refuses the caller a trust.
  - |
    Hosts are no longer ruled out by Placement's ``max_allocation_candidates`` where others offer
    many candidates, nor by a routed network that has only IPv6 subnets. A VNF that gives only a
    size passes over a flavor that no host would take.
  - |
    ``experiment stream --add-host`` counts the new host for flavors that list their hosts.
  - |
    A driver's own reason for a refusal reaches the user.
  - |
    The example VNFFGDs set ``sfc_encap: false``, since their VNFs don't understand MPLS. The
    user guide's descriptors are in ``examples/web-graph``.
