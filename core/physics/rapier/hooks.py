"""Corrects contacts during a step, for the colliders that `ContactRules` has chosen."""

from typing import NamedTuple

import rapier3d as rp

from ...values import Vector
from ..bodies import Collider, Material
from ..contact_rules import ContactRules, combined
from ..seams import StaticBox, is_on_seam
from .contact_review import ReviewHooks
from .tags import untag

SLIDING = 0.02
"""The speed from which one surface slides on another."""
SIDEWAYS = 1e-3
"""By how much a normal may lean towards a face, and still be that of the face next to it."""


class _HookedCollider(NamedTuple):
    """What the hook needs to know of a collider."""

    collider: Collider
    is_special: bool
    box: StaticBox | None
    seams: list[tuple[Vector, list[StaticBox]]]


class ContactHooks:
    """Rapier calls this while `step` waits, so nothing else runs meanwhile."""

    def __init__(self, rules: ContactRules) -> None:
        self._rules = rules
        self._surfaces: dict[int, _HookedCollider] = {}
        """By the index of a collider's handle."""
        self.review: ReviewHooks | None = None

    def forget(self) -> None:
        """Drop what is known of the colliders, since some have changed."""
        self._surfaces.clear()

    def modify_solver_contacts(self, context: rp.ContactModificationContext) -> None:
        known, one, other = self._surfaces.get, context.collider1, context.collider2
        first = known(one.index) or self._surface(context, one)
        second = known(other.index) or self._surface(context, other)
        if (first.is_special or second.is_special) and context.num_solver_contacts():
            _set_materials(context, first.collider.material, second.collider.material)
        if self.review and (first.collider.is_reviewed or second.collider.is_reviewed):
            self.review.modify_solver_contacts(context)
        elif first.seams:
            _drop_seams(context, first, 1.0)
        elif second.seams:
            _drop_seams(context, second, -1.0)

    def _surface(
        self, context: rp.ContactModificationContext, handle: rp.ColliderHandle
    ) -> _HookedCollider:
        rules, (key, index) = self._rules, untag(context.colliders[handle].user_data)
        collider = rules.bodies[key].colliders[index]
        box = next((b for b in rules.seams.boxes.get(key, ()) if b.collider == index), None)
        seams = rules.seams.covered_faces(box) if box else []
        found = _HookedCollider(collider, rules.is_special(collider.material), box, seams)
        self._surfaces[handle.index] = found
        return found


def _drop_seams(
    context: rp.ContactModificationContext, surface: _HookedCollider, sign: float
) -> None:
    """Drop the contacts on a box's inner edges. `sign` turns the normal out of the box."""
    x, y, z = context.normal.to_tuple()
    for (u, v, w), covers in surface.seams:
        if (x * u + y * v + z * w) * sign > SIDEWAYS and surface.box:
            for place, each in reversed(list(enumerate(context.solver_contacts))):
                point = each.point if sign > 0 else each.point2
                if is_on_seam(surface.box, point.to_tuple(), covers):
                    context.remove_solver_contact(place)


def _set_materials(
    context: rp.ContactModificationContext, first: Material, second: Material
) -> None:
    is_sliding = True
    if first.static_friction is not None or second.static_friction is not None:
        point, handles = (
            context.solver_contacts[0].point,
            (context.rigid_body1, context.rigid_body2),
        )
        a, b = (
            context.bodies[each].velocity_at_point(point) for each in handles if each is not None
        )
        is_sliding = (a - b).cross(context.normal).norm() > SLIDING
    context.friction, context.restitution = combined(first, second, is_sliding)
