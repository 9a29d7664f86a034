"""What Rapier's own handling of a contact lacks, and which colliders have to pay for it.

Rapier has one friction, ranks the rules for combining materials otherwise, and knows no seams.
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..values import Value
from .bodies import COMBINE_ORDER, Body, Combine, Material
from .seams import Placed, Seams

OUTRANKED_BY: dict[Combine | None, tuple[Combine, ...]] = {
    "minimum": ("average",),
    "maximum": ("average", "minimum"),
    "multiply": ("average", "minimum"),
}
"""For each rule, those that it has to give way to, and in Rapier would not."""


class ContactRules:
    """Knows the colliders whose contacts need correcting. It keeps all in a run's tables."""

    def __init__(
        self, table: Callable[[str], dict[Any, Value]], bodies: Mapping[int, Body]
    ) -> None:
        self.bodies = bodies
        self.seams = Seams(table("physics static boxes"), table("physics planes"))
        self._rules: dict[tuple[int, Combine | None], None] = table("physics combine rules")
        """The rules that have been used for friction (0) and restitution (1)."""

    def update(self, bodies: Placed) -> set[int]:
        """Note some bodies as the engine now has them. Return those whose needs may differ."""
        changed, known = {*bodies, *self.seams.update(bodies)}, len(self._rules)
        for body, _ in bodies.values():
            for each in body.colliders if body else ():
                self._rules.update(dict.fromkeys(enumerate(each.material[2:4])))
        return changed if len(self._rules) == known else set(self.bodies)

    def needs(self, key: int) -> list[bool]:
        """Return, for each collider of a body, whether its contacts need correcting."""
        seams = self.seams
        seamed = {box.collider for box in seams.boxes.get(key, ()) if seams.may_have_seam(box)}
        colliders = enumerate(self.bodies[key].colliders)
        return [
            each.is_reviewed or index in seamed or self.is_special(each.material)
            for index, each in colliders
        ]

    def is_special(self, material: Material) -> bool:
        return material.static_friction is not None or any(
            (kind, other) in self._rules
            for kind, rule in enumerate((material.friction_combine, material.restitution_combine))
            for other in OUTRANKED_BY.get(rule, ())
        )


def combined(first: Material, second: Material, is_sliding: bool) -> tuple[float, float]:
    """Return the friction and restitution between two materials."""
    a, b = (
        each.friction if is_sliding or each.static_friction is None else each.static_friction
        for each in (first, second)
    )
    bounce = first.restitution_combine, second.restitution_combine
    return (
        _combine(a, b, (first.friction_combine, second.friction_combine)),
        _combine(first.restitution, second.restitution, bounce),
    )


def _combine(a: float, b: float, rules: tuple[Combine | None, Combine | None]) -> float:
    rule = next((each for each in COMBINE_ORDER if each in rules), "average")
    results = {
        "average": (a + b) / 2,
        "minimum": min(a, b),
        "maximum": max(a, b),
        "multiply": a * b,
    }
    return results[rule]
