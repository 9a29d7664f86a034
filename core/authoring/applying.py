"""Carries out a patch: changes a compiled graph, and lets its player go on with it."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count

from ..runtime.player import Player
from .carry_over import is_initial
from .compiled import Compiled
from .patches import Patch, UsePatch
from .placing import NO_PATH, REMOVED, PlacedUse, members_of
from .tables import GraphTables


def apply_patch(patch: Patch, player: Player) -> tuple[Compiled, set[int]]:
    """Patch the graph of a player that is between two turns.

    The outcome is that of a new compile and `carry_over`. Returns the compile result that takes the
    place of the old one, and the graph nodes that are gone.
    """
    compiled, tables = replace(patch.compiled, uses=patch.uses), patch.compiled.tables
    nodes, relinked, removed = tables.graph.nodes, list[int](), set[int]()
    hiding = {each.node: nodes[each.node].flows["0"] for each in tables.switches}
    for change in {each.change for each in patch.by_use if each.change.shares_values}:
        change.new.context.derivation.take_over(change.old.context.derivation.values)
    for position, placed in compiled.placed.items():
        placed.use = patch.uses[position]
    for each in patch.by_use:
        placed = compiled.placed[each.position]
        removed.update(map(placed.indices.__getitem__, each.change.removed))
        _patch_use(each, placed, tables, player)
        relinked += map(placed.indices.__getitem__, each.change.relinked)
    for index, chain in hiding.items():
        nodes[index].flows = {"0": chain, **nodes[index].flows}
    for index in removed:
        nodes[index], tables.paths[index] = replace(REMOVED, origin=index), NO_PATH
    _put_in_order(compiled)
    _drop_work(player, removed)
    player.link_again([*removed, *relinked])
    return compiled, removed


def _patch_use(patch: UsePatch, placed: PlacedUse, tables: GraphTables, player: Player) -> None:
    """Give a use its new fragment, and copy the nodes that differ."""
    change, nodes, before = patch.change, tables.graph.nodes, placed.indices
    unused, added = count(len(nodes)), len(change.sources) - len(change.moved)
    placed.indices = [next(unused) if was < 0 else before[was] for was in change.sources]
    placed.fragment, placed.values[:], placed.renamed = change.new, patch.values, patch.renamed
    nodes += [REMOVED] * added
    tables.paths += [NO_PATH] * added
    for index in change.reset:
        player.machine.layout.release(placed.indices[index])
    if change.redeclared or change.undeclared:
        _declare(patch, placed, tables, player)
    members = members_of(placed, tables) if change.names_members else ({}, {})
    change.copier.copy(placed, patch.position, tables, *members)


def _declare(patch: UsePatch, placed: PlacedUse, tables: GraphTables, player: Player) -> None:
    """Follow a use's own variables. One that play has not changed takes its new initial value."""
    declared, slots, first = (
        tables.graph.variables,
        player.state.slots,
        player.machine.first_variable,
    )
    for own, was in patch.change.redeclared.items():
        variable = placed.variable(own)
        index = tables.variable(placed.key(placed.fragment.context.variables[own]), variable)
        if was is None or is_initial(slots[first + index], declared[index].initial):
            slots[first + index] = variable.initial
        declared[index] = variable
    for key in patch.change.undeclared:
        index = tables.variables.pop(placed.key(key))
        declared[index] = declared[index]._replace(name=None)
        player.forget_inputs("variable", index)


def _put_in_order(compiled: Compiled) -> None:
    """Give a graph the order of its values and the ranking that a new compile would have."""
    graph, common = compiled.graph, compiled.tables.common_nodes
    assert graph.patching
    graph.order, ranking = [*common], [*common]
    for placed in compiled.placed.values():
        graph.order += map(placed.indices.__getitem__, placed.fragment.order)
        ranking += placed.indices
    graph.patching.ranking = ranking


def _drop_work(player: Player, removed: Collection[int]) -> None:
    """End the delays, interpolations, animations and events that some nodes have begun."""
    state = player.state
    for node in removed:
        player.machine.layout.release(node)
        player.machine.completions.pop(node, None)
        for reference in [*state.delays_by_node.get(node, ())]:
            state.remove_delay(reference)
    for slot in [slot for slot, each in state.interpolations.items() if each.node in removed]:
        del state.interpolations[slot]
    for reference, playback in [*state.playbacks.items()]:
        if playback.node in removed:
            del state.playbacks[reference]
            state.slots[player.scene.animations[reference].status] = False
        elif playback.stop_node in removed:
            state.playbacks[reference] = playback._replace(stop=playback.end, stop_node=None)
    state.due_events -= sum(each[1] in removed for each in state.queue[: state.due_events])
    state.queue[:] = [each for each in state.queue if each[1] not in removed]
