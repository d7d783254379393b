"""Put a refusal into words: what is at fault, and what has been seen to fit instead."""

import itertools
from dataclasses import replace

from sfc_qplacer.explanations import additions, concessions, wording
from sfc_qplacer.explanations.culprit import Culprit, find, network_rule, part
from sfc_qplacer.explanations.trials import Change, Trials
from sfc_qplacer.model.chain import Chain, Group
from sfc_qplacer.model.checker import broken_bonds, budget
from sfc_qplacer.model.errors import NoPlacement, NothingFits
from sfc_qplacer.model.inventory import Inventory
from sfc_qplacer.model.placement import Placement, rounded

#: An explanation may take three times the time limit, but no less and no more than this.
_SECONDS = 2.0, 10.0
#: How many rules are offered that the chain could do without.
_MOST_CONCESSIONS = 2


def explain(
    chain: Chain,
    inventory: Inventory,
    kind: type[NoPlacement],
    message: str,
    time_limit: float,
    reveal_hosts: bool,
) -> str:
    """Without `reveal_hosts` the text holds no host, no count of hosts and no capacity."""
    trials = Trials(min(max(3 * time_limit, _SECONDS[0]), _SECONDS[1]))
    usual = message == kind.default_message
    if kind is not NothingFits:
        if placement := trials.best(chain, inventory, 0.4):
            opening = _sentence(message.partition(";")[0] if usual else message)
            return (
                f"{opening} It fits: adaptive_q, given the time, places it at latency"
                f" {_reached(placement)}."
            )
        if trials.proven and usual:
            message = NothingFits.default_message
    lines, changes = [_sentence(message)], []

    unhurried, fastest = replace(chain, max_latency=None), None
    if chain.max_latency is not None and (fastest := trials.best(unhurried, inventory, 0.35)):
        if fastest.latency < budget(chain):
            return f"{lines[0]} Given more time, it fits at latency {_reached(fastest)}."
        lines.append(_over_budget(chain, fastest))
        changes.append(f"with max_latency {rounded(fastest.latency)}")

    # Where the budget is not the only obstacle, the others come first.
    subject = chain if fastest else unhurried
    culprit = find(subject, inventory, trials)
    if culprit and culprit.vnf.flavor:
        lines.append(f"{culprit.vnf.name} takes the flavor {culprit.vnf.flavor}.")
    lines.append(
        _blame(culprit, inventory, reveal_hosts) if culprit else _running(chain, inventory)
    )
    blamed = culprit.vnf.name if culprit else ""
    offers = concessions.that_work(subject, inventory, blamed, trials)
    others = list(itertools.islice(offers, _MOST_CONCESSIONS))
    if reveal_hosts:
        others += additions.that_work(subject, inventory, culprit, trials)
    if not changes and not others and culprit:
        others += concessions.fewer_replicas(subject, inventory, culprit.vnf, trials, reveal_hosts)
    if not changes and not others and reveal_hosts:
        others += additions.combined(subject, inventory, blamed, trials)
    if not changes and not others:
        others += concessions.fewer_vnfs(subject, inventory, blamed, trials)
    changes += (_within_budget(change, chain, trials) for change in others)
    if changes:
        lines.append(f"It fits {', or '.join(changes)}.")
    else:
        lines.append("No small change was found that makes it fit.")
    return "\n".join(lines)


def _reached(placement: Placement) -> str:
    if placement.optimal:
        return f"{rounded(placement.latency)}, the least that can be had"
    return f"{rounded(placement.latency)} (none can be below {rounded(placement.lower_bound)})"


def _over_budget(chain: Chain, fastest: Placement) -> str:
    limit = f"max_latency is {rounded(chain.max_latency or 0)}"
    if fastest.optimal:
        return f"The least latency that can be had is {rounded(fastest.latency)}, and {limit}."
    return f"The least latency found is {_reached(fastest)}, and {limit}."


def _blame(culprit: Culprit, inventory: Inventory, reveal_hosts: bool) -> str:
    name = culprit.vnf.name
    if not culprit.counts:
        return f"{name} has no host" + (": the inventory lists none." if reveal_hosts else ".")
    rule = culprit.counts[-1][0]
    if not rule:
        return f"Time ran out before the VNF at fault was found; those before {name} fit."
    text = f"{name} has no host" + (
        "" if culprit.alone else " once the servers before it are placed"
    )
    if not reveal_hosts:
        return f"{text}, because of {wording.listed(rule for rule, _ in culprit.counts[::-1])}."
    total = str(len(inventory.hosts))
    counts = "".join(f"\n  {count:>{len(total)}}  {rule}" for rule, count in culprit.counts)
    return f"{text}, because of {rule}. Hosts that each rule removed, of {total}:{counts}"


def _running(chain: Chain, inventory: Inventory) -> str:
    running = [p for p, instance in enumerate(chain.instances) if instance.running]
    fixed = part(chain, running)
    hosts = [inventory.hosts[name] for _, _, name in fixed.instances if name]
    broken = [
        wording.group(together, Group(tuple(fixed.instances[p].vnf.name for p in positions), scope))
        for together, scope, positions in broken_bonds(fixed, hosts)
    ]
    rule = broken[0] if broken else network_rule(fixed, inventory, hosts) or "a rule"
    names = wording.listed(vnf.name for vnf in fixed.vnfs)
    return f"What already runs ({names}) can't move, and is ruled out by {rule}."


def _within_budget(change: Change, chain: Chain, trials: Trials) -> str:
    """Word a change, with the higher budget that it needs too, if it was tried without one."""
    if change.chain.max_latency == chain.max_latency:
        return change.words
    if placement := trials.best(change.chain, change.inventory, 0.1):
        if placement.latency < budget(chain):
            return change.words
        return f"{change.words} and with max_latency {rounded(placement.latency)}"
    return f"{change.words} and without max_latency"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].removesuffix('.')}."
