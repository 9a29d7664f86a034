"""Compares two versions of a graph: first their text and scenes, and if need be their runs."""

from enum import Enum
from typing import NamedTuple

from .. import gc_pause
from ..pseudocode import Listing, SceneLabels, Statements
from .counterexample import Counterexample, find_counterexample
from .lockstep import Lockstep
from .matching import SceneMatch
from .rounding import without_rounding
from .scene_changes import scene_changes
from .text_changes import changed_lines
from .versions import GraphVersion


class Verdict(Enum):
    """What is known about the behaviour of two versions."""

    PROVED_SAME = "proved the same"
    NONE_FOUND = "no difference found"
    DIFFERENT = "different"


class Comparison(NamedTuple):
    """All that a comparison has found."""

    verdict: Verdict
    logic: list[str]
    """The lines of pseudo-code that have changed, marked with `-` and `+`."""
    scene: list[str]
    """The changes in the scene that concern a graph."""
    counterexample: Counterexample | None
    labels: tuple[SceneLabels, SceneLabels]


def compare(old: GraphVersion, new: GraphVersion, seed: int = 0, effort: float = 1) -> Comparison:
    """Compare two versions. `effort` multiplies the budget of the search."""
    with gc_pause.paused():
        match = SceneMatch(old.scene, new.scene)
        versions = old, without_rounding(old, new, match)
        shown, exact = (_statements(versions, match, is_exact) for is_exact in (False, True))
        logic = changed_lines(*(Listing(each).sections for each in shown))
        hidden = changed_lines(*(Listing(each).sections for each in exact))
        scene = scene_changes(*exact, match)
    labels = shown[0].labels, shown[1].labels
    # The text says all that a node does only where types are static.
    is_complete = all(each.graph.format.has_static_types for each in versions)
    is_same_logic = not hidden if is_complete else old.document.json == new.document.json
    renamed = [
        f"{labels[0].member(pointer)} is now called {labels[1].name(name)}"
        for pointer, name in match.renamed()
        if not pointer.startswith("/meshes/")
    ]
    if is_same_logic and not scene:
        return Comparison(Verdict.PROVED_SAME, logic, renamed, None, labels)
    with gc_pause.paused():
        lockstep = Lockstep(versions, exact, match)
    found = find_counterexample(versions, lockstep, seed, effort)
    verdict = Verdict.DIFFERENT if found else Verdict.NONE_FOUND
    return Comparison(verdict, logic or hidden, renamed + scene, found, labels)


def _statements(
    versions: tuple[GraphVersion, GraphVersion], match: SceneMatch, is_exact: bool
) -> tuple[Statements, Statements]:
    old, new = (
        Statements(version.graph, SceneLabels(version.scene, members, is_exact))
        for version, members in zip(versions, match.labels, strict=True)
    )
    return old, new
