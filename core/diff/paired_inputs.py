"""The inputs that either version has a use for, as each of the two is given them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ..pseudocode import Statements
from ..runtime.inputs import MOUSE_KINDS, CheckedInput
from ..runtime.player import Player
from ..scene.model import NODES
from ..search import actions_for
from ..search.actions import MOST_TARGETS
from ..values import Value
from .matching import SceneMatch

AT_NODES = ("select", "hover", *MOUSE_KINDS)
UNEVEN = (0.3, -0.7, 0.45, 0.55)
"""The components of one more value for each event. Zeros and ones would hide a wrong factor."""


class InputPair(NamedTuple):
    """One input for both versions. It is None for a version that lacks its node or event."""

    old: CheckedInput | None
    new: CheckedInput | None


def input_pairs(
    players: tuple[Player, Player],
    statements: tuple[Statements, Statements],
    match: SceneMatch,
    aimed: Sequence[Mapping[int, bool]],
) -> list[InputPair]:
    """Return the inputs to try. Call it before the players have run.

    `aimed` has each version's handlers that lead to a change, and whether they changed themselves.
    """
    found: dict[str, InputPair] = {}
    for side, player in enumerate(players):
        own, other = statements[side], statements[1 - side]
        for given in (*_inputs(player), *islice(_aimed_picks(player, aimed[side]), MOST_TARGETS)):
            theirs: CheckedInput | None = given
            if given.kind == "send":
                theirs = _event(given, own, other, match, not side)
            elif given.kind in AT_NODES and given.target is not None:
                # A click on a node that only one scene has is also a click on its ancestors.
                above = (f"{NODES}/{each}" for each in player.scene.ancestry(given.target))
                partner = next(filter(None, (match.counterpart(p, not side) for p in above)), None)
                theirs = given._replace(target=_index(partner)) if partner else None
            pair = InputPair(theirs, given) if side else InputPair(given, theirs)
            found.setdefault(repr(pair), pair)
    return sorted(found.values(), key=lambda pair: (pair.old or pair.new or ("",))[0] == "send")


def _inputs(player: Player) -> Iterator[CheckedInput]:
    for given, _ in actions_for(player, own_events=True):
        assert given
        yield given
        if given.kind == "send":
            yield given._replace(value=tuple(map(_uneven, given.value)))


def _aimed_picks(player: Player, handlers: Mapping[int, bool]) -> Iterator[CheckedInput]:
    """Yield picks that a sample of the scene may lack: of every mesh below a changed handler."""
    scene, slots = player.scene, player.state.slots
    for handler, is_changed in handlers.items():
        usage = player.graph.nodes[handler].usage
        if (top := usage.attached_to) is None or top not in range(len(scene.nodes)):
            continue
        meshes = [each for each in scene.subtree(top) if scene.nodes[each].has_mesh] or [top]
        for node in meshes if is_changed else meshes[:1]:
            if usage.clicks:
                point = scene.matrices.world(node, slots)[12:15]
                yield player.inputs.select(node, point, slots[scene.camera], 0)
            else:
                yield player.inputs.hover(node, 0)


def _uneven(value: Value) -> Value:
    if type(value) is tuple:
        return tuple(UNEVEN[place % 4] for place in range(len(value)))
    return UNEVEN[0] if type(value) is float else value


def _event(
    given: CheckedInput, own: Statements, other: Statements, match: SceneMatch, is_old: bool
) -> CheckedInput | None:
    """Return a `send` for the other version, with the indices that its scene has."""
    event = own.graph.events[given.target]
    index = next((i for i, each in enumerate(other.graph.events) if each.id == event.id), None)
    if index is None:
        return None
    sent, values = dict(zip(event.values, given.value, strict=True)), []
    for name, declared in other.graph.events[index].values.items():
        is_alike = name in sent and event.values[name].type == declared.type
        value = sent[name] if is_alike else declared.initial
        if is_alike and (collection := own.expressions.indices.of_event_value(given.target, name)):
            partner = match.counterpart(f"{collection}/{value}", is_old)
            value = _index(partner) if partner else -1
        elif is_alike and isinstance(value, str):
            value = match.counterpart(value, is_old) or ""
        values.append(value)
    return given._replace(target=index, value=tuple(values))


def _index(pointer: str) -> int:
    return int(pointer.rpartition("/")[2])
