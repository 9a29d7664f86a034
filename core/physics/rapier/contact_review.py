"""Lets a format correct or drop contacts in the midst of a step."""

import rapier3d as rp

from ...maths.vector import scale
from ..bodies import ContactReview
from .tags import untag


class ReviewHooks:
    """Rapier's hooks for a review. Of a pair, the one that is not dynamic is reviewed."""

    def __init__(self, review: ContactReview) -> None:
        self._review = review

    def modify_solver_contacts(self, context: rp.ContactModificationContext) -> None:
        handles = context.rigid_body1, context.rigid_body2
        first, second = (context.bodies[each] for each in handles if each is not None)
        is_first = second.is_dynamic
        if first.is_dynamic == is_first:
            return
        sign = 1.0 if is_first else -1.0
        normal = scale(context.normal.to_tuple(), sign)
        points = [(c.point if is_first else c.point2).to_tuple() for c in context.solver_contacts]
        key, _ = untag((first if is_first else second).user_data)
        found = self._review(key, normal, points) if points else normal
        if found is None:
            context.clear_solver_contacts()
        elif found is not normal:
            context.normal = rp.Vec3(*scale(found, sign))
