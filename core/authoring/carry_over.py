"""Keeps the progress of a game when its behaviours are compiled again during play."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from .. import gc_pause
from ..graph import Event
from ..runtime.base_player import BasePlayer
from ..runtime.journal import Input
from ..runtime.machine import BudgetError
from ..runtime.phases import START
from ..runtime.player import Player
from ..runtime.snapshots import Snapshot
from ..runtime.state import State
from ..scene.model import VISIBLE
from ..values import Value
from .compiled import Compiled
from .matching import GraphMatch, has_same_state, match_graphs


class CarriedIndices(NamedTuple):
    """By its index in the old run, that of each flow node and slot in the new."""

    nodes: Mapping[int, int]
    slots: Mapping[int, int]


@gc_pause.paused()
def carry_over(
    old: BasePlayer, old_compiled: Compiled | None, new: Player, new_compiled: Compiled | None
) -> CarriedIndices:
    """Give a player that has not started the state of another, which is between two turns.

    None stands for an imported graph that is not edited. A value that play has not changed takes
    its new initial value. Work that was begun by a node that is gone is dropped. On Start runs only
    for a behaviour that is new. The journal keeps the inputs so far, but does not replay to this
    state.
    """
    before, state = old.state, new.state
    match = match_graphs(old_compiled or old.graph, new_compiled or new.graph)
    slots = _scene_slots(old, new) | _variable_slots(old, new, match)
    for slot, value in _authored_values(new, new_compiled).items():
        state.slots[slot] = value
    for slot, value in _authored_values(old, old_compiled).items():
        if slot in slots:
            slots[slot] = slots[slot][0], value
    for source, (target, initial) in slots.items():
        if not is_initial(before.slots[source], initial):
            state.slots[target] = before.slots[source]
    for was, now in match.nodes.items():
        if has_same_state(old.graph.nodes[was], new.graph.nodes[now]):
            own = zip(old.machine.slots_of(was), new.machine.slots_of(now), strict=True)
            for source, target in own:
                state.slots[target] = before.slots[source]
    for name in ("seed", "frame", "step", "time", "delta", "anchor", "serial", "effects"):
        setattr(state, name, getattr(before, name))
    state.phase, state.due_events = before.phase, before.due_events
    new.outbox.delivered = state.effects
    state.hovers.update(before.hovers)
    state.keys.update(before.keys)
    for name, table in before.tables.items():
        state.table(name).update(table)
    state.engine.copy_from(before.engine)
    targets = {source: target for source, (target, _) in slots.items()}
    _carry_work(before, new, match.nodes, targets)
    state.edits += [e._replace(slot=targets[e.slot]) for e in before.edits if e.slot in targets]
    for event, sender, values in before.queue:
        if event in match.events and sender in match.nodes:
            now = match.events[event]
            fitted = _fitted(values, old.graph.events[event], new.graph.events[now])
            state.queue.append((now, match.nodes[sender], fitted))
    journal = list(_inputs_so_far(old, new, match, targets))
    new.restore(Snapshot(state.copy(), journal, len(journal)))
    if old_compiled and new_compiled:
        _hide_dropped_variants(old_compiled, new, new_compiled)
    state.invalidate_cache()
    if old_compiled and new_compiled and state.frame:
        _start_new_behaviours(old_compiled, new, new_compiled)
    return CarriedIndices(match.nodes, targets)


def is_initial(value: Value, initial: Value) -> bool:
    """Whether play has left a value as it was at first, which may be NaN. -0.0 is not 0.0."""
    return value is initial or (value == initial and repr(value) == repr(initial))


def _scene_slots(old: BasePlayer, new: Player) -> dict[int, tuple[int, Value]]:
    """Return, by old slot, the new slot of each property and its old initial value."""
    stored, initial = new.scene.stored, old.scene.initial
    return {
        was.slot: (now.slot, initial[was.slot])
        for pointer, was in old.scene.stored.items()
        if (now := stored.get(pointer)) and now.type == was.type
    }


def _variable_slots(
    old: BasePlayer, new: Player, match: GraphMatch
) -> dict[int, tuple[int, Value]]:
    """Return, by old slot, the new slot of each variable and its old initial value."""
    found = {}
    for was, now in match.variables.items():
        _, type_, initial = old.graph.variables[was]
        if new.graph.variables[now].type == type_:
            found[old.machine.first_variable + was] = new.machine.first_variable + now, initial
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


def _fitted(values: Sequence[Value], old: Event, new: Event) -> tuple[Value, ...]:
    """Return an event's values for its new declaration. One that is new has its initial value."""
    sent = {each[:2]: value for each, value in zip(old.values.values(), values, strict=True)}
    return tuple(sent.get(each[:2], each.initial) for each in new.values.values())


def _inputs_so_far(
    old: BasePlayer, new: Player, match: GraphMatch, slots: Mapping[int, int]
) -> Iterator[Input]:
    """Yield the inputs that either player has had, but for those whose target is gone."""
    snapshot, own = old.snapshot(), {each.target for each in new.journal}
    yield from new.journal
    for given in snapshot.journal[: snapshot.cursor]:
        if given.kind == "variable":
            if old.machine.first_variable + given.target in slots:
                yield given._replace(target=match.variables[given.target])
        elif given.kind == "send":
            if (now := match.events.get(given.target)) is not None:
                values = _fitted(given.value, old.graph.events[given.target], new.graph.events[now])
                yield given._replace(target=now, value=values)
        elif given.kind == "pointer":
            is_given_anew = given.from_scene and not given.frame and given.target in own
            if given.target in new.scene.stored and not is_given_anew:
                yield given
        else:
            yield given


def _authored_values(player: BasePlayer, compiled: Compiled | None) -> dict[int, Value]:
    """Return, by slot, how play starts the variables from which nodes set a property back."""
    given = {e.target: e.value for e in player.journal if e.from_scene and not e.frame}
    scene, first = player.scene, player.machine.first_variable
    return {
        first + index: given.get(pointer, scene.initial[found.slot])
        for index, pointer in (compiled.tables.authored() if compiled else {}).items()
        if (found := scene.stored.get(pointer))
    }


def _start_new_behaviours(old: Compiled, new: Player, compiled: Compiled) -> None:
    """Run On Start in each use of a behaviour that the old graph did not have."""
    known, machine = {each.identity for each in old.placed.values()}, new.machine
    added = {use for use, each in compiled.placed.items() if each.identity not in known}
    every = machine.handlers.get(START, [])
    if not (handlers := [each for each in every if compiled.paths[each.node].use in added]):
        return
    machine.handlers[START] = handlers
    machine.reset_budget()
    try:
        machine.dispatch([START], ())
    except BudgetError as overrun:
        new.state.stopped = overrun.diagnostic
    finally:
        machine.handlers[START] = every


def _hide_dropped_variants(old: Compiled, new: Player, new_compiled: Compiled) -> None:
    """Give an object its own material back if it shows one that no node could hide any more."""
    kept, flags = {each.shown for each in new_compiled.tables.switches}, new.scene.flags[VISIBLE]
    for _, *pointers in old.tables.switches:
        authored, shown = (flags.get(int(each.rpartition("/")[2])) for each in pointers)
        if pointers[1] not in kept and authored and shown and new.state.slots[shown]:
            new.state.slots[shown] = False
            new.state.slots[authored] = True
