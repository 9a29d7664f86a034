"""What each instance touched in the frame's physics step, and on which sides."""

from collections import defaultdict
from collections.abc import Sequence

from ...physics.bodies import Touch
from .bodies import Bodies
from .instances import Instances
from .outlines import FrontOutline
from .placements import Placements

SIDES = LEFT, TOP, RIGHT, BOTTOM = ("left", "top", "right", "bottom")


class Contacts:
    """Reads the last step's contacts, as far as the frame's detectors ask for them."""

    def __init__(self, instances: Instances, placements: Placements, bodies: Bodies) -> None:
        self._instances, self._placements, self._bodies = instances, placements, bodies
        self._of_loose: dict[int, list[Touch]] = {}
        self._of_still: dict[int, list[Touch]] | None = None
        self.are_new = False
        """Whether this frame had a step. A paused one has none."""

    def open_frame(self, has_stepped: bool) -> None:
        self._of_loose.clear()
        self._of_still, self.are_new = None, has_stepped

    def touching(self, instance: int, region: FrontOutline | None = None) -> Sequence[int]:
        """Return what an instance's own shape touches, or what is in one of its regions."""
        touches = self._touches(instance)
        if not touches:
            return ()
        own = self._regions(instance)
        found = {
            other
            for collider, other, other_collider in touches
            if (collider == own.index(region) if region else collider >= len(own))
            and other_collider >= len(self._regions(other))
        }
        return sorted(self._instances.unrelated(instance, found))

    def on_sides(self, instance: int, others: Sequence[int], sides: set[str]) -> list[int]:
        """Return those of an instance's contacts that are on some of its sides, in the level."""
        found: dict[int, set[str]] = defaultdict(set)
        for contact in self._bodies.world.contacts(instance):
            x, y, _ = contact.normal
            side = (RIGHT if x > 0 else LEFT) if abs(x) > abs(y) else (TOP if y > 0 else BOTTOM)
            found[contact.touch.other].add(side)
        is_solid = self._instances.is_solid
        for other in others:
            if not (is_solid(instance) and is_solid(other)):
                found[other].add(self._overlapped_side(instance, other))
        return [other for other in others if sides & found[other]]

    def _overlapped_side(self, instance: int, other: int) -> str:
        """Return the side on which an instance overlaps another least, where one is not solid."""
        (xs, ys), (other_xs, other_ys) = (
            zip(*self._placements.of(each).corners(), strict=True) for each in (instance, other)
        )
        depths = {
            LEFT: max(other_xs) - min(xs),
            TOP: max(ys) - min(other_ys),
            RIGHT: max(xs) - min(other_xs),
            BOTTOM: max(other_ys) - min(ys),
        }
        return min(depths, key=depths.__getitem__)

    def _regions(self, instance: int) -> tuple[FrontOutline, ...]:
        return self._bodies.regions_of(self._instances.types[instance])

    def _touches(self, instance: int) -> Sequence[Touch]:
        """Return an instance's touches. Thousands of tiles learn theirs from the few that move."""
        if instance in self._bodies.loose:
            if instance not in self._of_loose:
                self._of_loose[instance] = self._bodies.world.touches(instance)
            return self._of_loose[instance]
        if self._of_still is None:
            self._of_still = defaultdict(list)
            for loose in self._bodies.loose:
                for collider, other, other_collider in self._touches(loose):
                    self._of_still[other].append(Touch(other_collider, loose, collider))
        return self._of_still.get(instance, ())
