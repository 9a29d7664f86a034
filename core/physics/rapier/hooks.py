"""Corrects contacts during a step, for the colliders that `ContactRules` has chosen."""

from collections.abc import Generator
from types import SimpleNamespace
from typing import NamedTuple

import rapier3d as rp

from ...values import Vector
from ..bodies import Collider, ContactReview, Material
from ..contact_rules import ContactRules, combined
from ..seams import StaticBox, is_on_seam
from .contact_review import ReviewHooks
from .tags import untag

Context = rp.ContactModificationContext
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

    def forget(self) -> None:
        """Drop what is known of the colliders, since some have changed."""
        self._surfaces.clear()

    def for_step(self, review: ContactReview | None) -> SimpleNamespace:
        """Return what Rapier is to call in one step.

        Each call comes from Rapier's thread, where Python maps new memory for a function's frame.
        A generator brings its own, and so takes a third of the time.
        """
        corrections = self._correct(review and ReviewHooks(review))
        next(corrections)
        return SimpleNamespace(modify_solver_contacts=corrections.send)

    def _correct(self, review: ReviewHooks | None) -> Generator[None, Context, None]:
        """Correct each pair that is sent. For most, this must call no function of Python's."""
        known = self._surfaces.get
        while True:
            context = yield
            first = known(context.collider1.index) or self._surface(context, context.collider1)
            second = known(context.collider2.index) or self._surface(context, context.collider2)
            if (first.is_special or second.is_special) and context.num_solver_contacts():
                _set_materials(context, first.collider.material, second.collider.material)
            if review and (first.collider.is_reviewed or second.collider.is_reviewed):
                review.modify_solver_contacts(context)
            else:
                surface, sign = (first, 1.0) if first.seams else (second, -1.0)
                x, y, z = context.normal.to_tuple()
                for (u, v, w), covers in surface.seams:
                    if (x * u + y * v + z * w) * sign > SIDEWAYS and surface.box:
                        _drop_seam(context, surface.box, covers, sign > 0)
            del context  # It may only be freed on Rapier's thread.

    def _surface(self, context: Context, handle: rp.ColliderHandle) -> _HookedCollider:
        rules, (key, index) = self._rules, untag(context.colliders[handle].user_data)
        collider = rules.bodies[key].colliders[index]
        box = next((b for b in rules.seams.boxes.get(key, ()) if b.collider == index), None)
        seams = rules.seams.covered_faces(box) if box else []
        found = _HookedCollider(collider, rules.is_special(collider.material), box, seams)
        self._surfaces[handle.index] = found
        return found


def _drop_seam(context: Context, box: StaticBox, covers: list[StaticBox], is_first: bool) -> None:
    """Drop the contacts on the edges of one of a box's faces that other boxes lie against."""
    for place, each in reversed(list(enumerate(context.solver_contacts))):
        if is_on_seam(box, (each.point if is_first else each.point2).to_tuple(), covers):
            context.remove_solver_contact(place)


def _set_materials(context: Context, first: Material, second: Material) -> None:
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
