"""Corrects contacts during a step, for the colliders that `ContactRules` has chosen."""

import rapier3d as rp

from ...maths.vector import scale
from ..bodies import ContactReview, Material
from ..contact_rules import ContactRules, combined
from ..seams import is_on_seam
from .contact_review import ReviewHooks
from .tags import untag

SLIDING = 0.02
"""The speed from which one surface slides on another."""


class ContactHooks:
    """Rapier calls this while `step` waits, so nothing else runs meanwhile."""

    def __init__(self, rules: ContactRules, review: ContactReview | None) -> None:
        self._rules, self._review = rules, review and ReviewHooks(review)

    def modify_solver_contacts(self, context: rp.ContactModificationContext) -> None:
        if not context.num_solver_contacts():
            return
        rules, colliders = self._rules, context.colliders
        owners = [
            untag(colliders[each].user_data) for each in (context.collider1, context.collider2)
        ]
        first, second = (rules.bodies[key].colliders[index] for key, index in owners)
        if rules.is_special(first.material) or rules.is_special(second.material):
            _set_materials(context, first.material, second.material)
        if self._review and (first.is_reviewed or second.is_reviewed):
            self._review.modify_solver_contacts(context)
            return
        for side, (key, index) in enumerate(owners):
            for box in rules.seams.boxes.get(key, ()):
                if box.collider == index:
                    normal = scale(context.normal.to_tuple(), -1.0 if side else 1.0)
                    covers = rules.seams.covers(box, normal)
                    contacts = list(enumerate(context.solver_contacts)) if covers else []
                    for place, each in reversed(contacts):
                        if is_on_seam(
                            box, (each.point2 if side else each.point).to_tuple(), covers
                        ):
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
