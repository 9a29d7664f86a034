"""How each instance is drawn: its tint, alpha, blending and display order."""

from collections.abc import Mapping
from typing import NamedTuple

from ...runtime.node_context import NodeContext
from ...runtime.state import State
from ...values import Vector
from .game import Game

NAME = "looks"
BLENDINGS = ("normal", "add", "subtract", "multiply", "screen")


class InstanceLook(NamedTuple):
    """What behaviours have done to an instance's appearance."""

    colour: Vector = (1.0, 1.0, 1.0, 1.0)
    """The factors on red, green, blue and alpha."""
    blending: int = 0
    """An index into `BLENDINGS`."""
    order: int = 0


UNCHANGED = InstanceLook()


def looks_in(state: State) -> Mapping[int, InstanceLook]:
    """Return the looks of the instances whose appearance has been changed."""
    return state.tables.get(f"flowlab/relations/{NAME}", {})


class InstanceLooks:
    """Keeps the looks, and writes their colours to the materials that no other node shows."""

    def __init__(self, n: NodeContext, game: Game) -> None:
        self._slots, self._instances = n.state.slots, game.instances
        self._table: dict[int, InstanceLook] = game.shared_table(NAME)
        self._untinted: dict[int, tuple[Vector, ...]] = game.shared_table("untinted colours")

    def of(self, instance: int) -> InstanceLook:
        return self._table.get(instance, UNCHANGED)

    def change(self, instance: int, look: InstanceLook) -> None:
        self._table[instance] = look

    def can_tint(self, instance: int) -> bool:
        """Return whether a change of an instance's colour or alpha will show."""
        level = self._instances.level
        is_spawned = instance in self._instances.spawned
        return level.media.shows_looks or is_spawned or instance in level.colours

    def tint(self, instance: int, channel: int, factor: float) -> None:
        """Set the factor on an instance's red, green or blue, or for channel 3 its alpha."""
        look, level = self.of(instance), self._instances.level
        self.change(instance, look._replace(colour=_with(look.colour, channel, factor)))
        if level.media.shows_looks or instance not in level.colours:
            return
        slots = level.colours[instance]
        untinted = self._untinted.setdefault(instance, tuple(self._slots[each] for each in slots))
        for slot, own in zip(slots, untinted, strict=True):
            part = factor if channel == 3 else own[channel] * factor
            self._slots[slot] = _with(self._slots[slot], channel, part)


def _with(colour: Vector, channel: int, part: float) -> Vector:
    return (*colour[:channel], part, *colour[channel + 1 :])
