"""The levels of a game: which scene nodes each has, and the size of the screen that shows them."""

from collections.abc import Mapping
from typing import NamedTuple

from ...diagnostics import error, misfit
from ...scene.model import SceneModel
from ...values import Value, as_int, is_number
from ..gltf.document import Json
from .physics_settings import LevelSettings, given_settings

ON_LEVEL_START, ON_RESTART, BETWEEN_LEVELS = RESETS = (
    "on level start",
    "keep on restart",
    "keep between levels",
)
SCREEN = (16.0, 12.0)
SCREEN_RANGE = (1.0, 256.0)
"""The least and the most cells along a side of the screen."""


class LevelEntry(NamedTuple):
    """One level of a game."""

    name: str
    physics: LevelSettings


class LevelList:
    """A game's levels, of which there is at least one. Raises FlowgraphError if malformed."""

    def __init__(self, stored: Json, scene: SceneModel, location: str) -> None:
        self._scene = scene
        shared = given_settings(stored.get("physics"), LevelSettings(), f"{location}/physics")
        self.physics = LevelSettings(**shared)
        """The settings that a level has, unless it has its own."""
        self.screen = _screen(stored.get("screen", [*SCREEN]), f"{location}/screen")
        """The width and the height of the screen, in cells."""
        templates = node_indices(stored.get("templates"), scene, f"{location}/templates")
        self._numbers: dict[int, set[int]] = {node: set() for node in templates}
        self.listed: Mapping[int, set[int]] = self._numbers
        """The levels of each node that is not in all of them. Levels count from 1."""
        self.entries: list[LevelEntry] = []
        for index, entry in enumerate(_array(stored.get("levels"), f"{location}/levels")):
            self._add(entry, f"{location}/levels/{index}")
        self.entries = self.entries or [LevelEntry("", self.physics)]

    def has(self, number: int, node: int) -> bool:
        """Return whether a level has a scene node, and all the nodes above it."""
        above = self._scene.ancestry(node) if self._numbers else ()
        return all(number in self._numbers.get(each, (number,)) for each in above)

    def _add(self, entry: object, at: str) -> None:
        if not isinstance(entry, dict):
            raise error("bad-level", misfit("an object", entry), at)
        if not isinstance(name := entry.get("name", ""), str):
            raise error("bad-level", misfit("a name", name), f"{at}/name")
        own = given_settings(entry.get("physics"), self.physics, f"{at}/physics")
        self.entries.append(LevelEntry(name, self.physics._replace(**own)))
        for node in node_indices(entry.get("nodes"), self._scene, f"{at}/nodes"):
            self._numbers.setdefault(node, set()).add(len(self.entries))


def node_indices(given: object, scene: SceneModel, at: str) -> list[int]:
    """Return an optional array of node indices. Raises FlowgraphError."""
    items = enumerate(_array(given, at))
    return [checked_index(each, len(scene.nodes), "node", f"{at}/{i}") for i, each in items]


def checked_index(given: object, count: int, what: str, at: str) -> int:
    """Return an index below a count. Raises FlowgraphError."""
    index = as_int(given)
    if index is None or not 0 <= index < count:
        wanted = f"the index of a {what}, of which there are {count}"
        raise error("bad-level", misfit(wanted, given), at)
    return index


def _array(given: object, at: str) -> list[object]:
    if given is not None and not isinstance(given, list):
        raise error("bad-level", misfit("an array", given), at)
    return given or []


def _screen(given: Value, at: str) -> tuple[float, float]:
    low, high = SCREEN_RANGE
    match given:
        case [width, height] if all(is_number(n) and low <= n <= high for n in (width, height)):
            return float(width), float(height)
    raise error("bad-level", misfit(f"a width and a height of {low:g} to {high:g}", given), at)
