"""Keeps the progress of a game when its behaviours are compiled again during play."""

from collections import Counter
from collections.abc import Hashable, Mapping
from functools import cache
from math import inf

from .. import gc_pause
from ..runtime.base_player import BasePlayer
from ..runtime.player import Player
from ..runtime.state import State
from ..scene.model import VISIBLE
from ..values import Value
from .compiled import Compiled
from .fragment import Fragment


@gc_pause.paused()
def carry_over(
    old: BasePlayer, old_compiled: Compiled, new: Player, new_compiled: Compiled
) -> None:
    """Give a player that has not started the state of another, which is between two turns.

    A value that play has not changed takes its new initial value. Work that was begun by a node
    that is gone is dropped. On Start does not run again.
    """
    before, state = old.state, new.state
    nodes, stateful = _same_nodes(old_compiled, new_compiled)
    slots = _scene_slots(old, new) | _variable_slots(old, old_compiled, new, new_compiled)
    for source, (target, initial) in slots.items():
        if before.slots[source] is not initial and before.slots[source] != initial:
            state.slots[target] = before.slots[source]
    for index, pointer in new_compiled.tables.authored().items():
        if found := new.scene.stored.get(pointer):
            state.slots[new.machine.first_variable + index] = new.scene.initial[found.slot]
    for node in stateful:
        pairs = zip(old.machine.slots_of(node), new.machine.slots_of(nodes[node]), strict=True)
        for was, now in pairs:
            state.slots[now] = before.slots[was]
    for name in ("seed", "frame", "step", "time", "delta", "anchor", "serial", "effects"):
        setattr(state, name, getattr(before, name))
    new.outbox.delivered = state.effects
    state.hovers.update(before.hovers)
    state.keys.update(before.keys)
    for name, table in before.tables.items():
        state.table(name).update(table)
    _carry_work(before, new, nodes, {source: target for source, (target, _) in slots.items()})
    _carry_queue(before, old_compiled, state, new_compiled, nodes)
    _hide_dropped_variants(old_compiled, new, new_compiled)
    state.invalidate_cache()


def _scene_slots(old: BasePlayer, new: Player) -> dict[int, tuple[int, Value]]:
    """Return, by old slot, the new slot of each property and its old initial value."""
    stored, initial = new.scene.stored, old.scene.initial
    return {
        was.slot: (now.slot, initial[was.slot])
        for pointer, was in old.scene.stored.items()
        if (now := stored.get(pointer)) and now.type == was.type
    }


def _variable_slots(
    old: BasePlayer, old_compiled: Compiled, new: Player, new_compiled: Compiled
) -> dict[int, tuple[int, Value]]:
    """Return, by old slot, the new slot of each variable and its old initial value."""
    found = {}
    for key, was in old_compiled.tables.variables.items():
        now, (_, type_, initial) = new_compiled.tables.variables.get(key), old.graph.variables[was]
        if now is not None and new.graph.variables[now].type == type_:
            found[old.machine.first_variable + was] = new.machine.first_variable + now, initial
    return found


def _same_nodes(old: Compiled, new: Compiled) -> tuple[dict[int, int], list[int]]:
    """Return the new index of each flow node that is still there, and those whose state fits."""
    places = {each.identity: each for each in new.placed.values()}
    pairs = cache(_same_fragment_nodes)
    nodes, stateful = {}, []
    for was in old.placed.values():
        if now := places.get(was.identity):
            for source, target, has_state in pairs(was.fragment, now.fragment):
                nodes[was.offset + source] = now.offset + target
                if has_state:
                    stateful.append(was.offset + source)
    return nodes, stateful


def _same_fragment_nodes(old: Fragment, new: Fragment) -> list[tuple[int, int, bool]]:
    """Pair flow nodes by tree node and operation, and tell whether their state has one shape."""
    found, targets = [], _keyed(new)
    for key, source in _keyed(old).items():
        if key in targets:
            was, now = old.context.nodes[source].sockets, new.context.nodes[targets[key]].sockets
            is_alike = was[1:] == now[1:] and [*was.outputs] == [*now.outputs]
            found.append((source, targets[key], is_alike))
    return found


def _keyed(fragment: Fragment) -> dict[Hashable, int]:
    found, counts = dict[Hashable, int](), Counter[Hashable]()
    for index, (path, node) in enumerate(zip(fragment.owners, fragment.context.nodes, strict=True)):
        if node.has_flows:
            counts[path, node.op] += 1
            found[path, node.op, counts[path, node.op]] = index
    return found


def _carry_work(
    before: State, new: Player, nodes: Mapping[int, int], slots: Mapping[int, int]
) -> None:
    """Carry the delays, interpolations and animations over."""
    state, animations = new.state, new.scene.animations
    state.next_due = inf
    for reference, delay in before.delays.items():
        if delay.node in nodes:
            state.add_delay(reference, delay._replace(node=nodes[delay.node]))
    for slot, running in before.interpolations.items():
        if slot in slots and running.node in nodes:
            moved = running._replace(slot=slots[slot], node=nodes[running.node])
            state.interpolations[moved.slot] = moved
    for reference, playback in before.playbacks.items():
        if reference not in animations:
            continue
        state.slots[animations[reference].status] = playback.node in nodes
        if playback.node in nodes:
            stopper = None if playback.stop_node is None else nodes.get(playback.stop_node)
            stop = playback.end if stopper is None else playback.stop
            node = nodes[playback.node]
            state.playbacks[reference] = playback._replace(node=node, stop=stop, stop_node=stopper)


def _carry_queue(
    before: State, old: Compiled, state: State, new: Compiled, nodes: Mapping[int, int]
) -> None:
    """Carry the events over that are on their way. A value that is new has its initial one."""
    keys = [*old.tables.events]
    for event, sender, values in before.queue:
        now = new.tables.events.get(keys[event])
        if now is None or sender not in nodes:
            continue
        declared = old.graph.events[event].values.values()
        sent = {each[:2]: value for each, value in zip(declared, values, strict=True)}
        wanted = new.graph.events[now].values.values()
        state.queue.append((now, nodes[sender], tuple(sent.get(v[:2], v.initial) for v in wanted)))


def _hide_dropped_variants(old: Compiled, new: Player, new_compiled: Compiled) -> None:
    """Give an object its own material back if it shows one that no node could hide any more."""
    kept, flags = {each.shown for each in new_compiled.tables.switches}, new.scene.flags[VISIBLE]
    for _, *pointers in old.tables.switches:
        authored, shown = (flags.get(int(each.rpartition("/")[2])) for each in pointers)
        if pointers[1] not in kept and authored and shown and new.state.slots[shown]:
            new.state.slots[shown] = False
            new.state.slots[authored] = True
