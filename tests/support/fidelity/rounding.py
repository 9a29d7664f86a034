"""Finds out how far a file's rigid bodies drift when only the last bit of their inputs differs.

Blender has places and clicks in single precision, and a fast tumble or a pile magnifies that.
"""

from random import Random

import numpy as np
from support.fidelity.files import PlayedFile
from support.fidelity.patches import distance

PHYSICS = "KHR_physics_rigid_bodies"
TRIES = 8


class NudgedFile(PlayedFile):
    """A file whose bodies and gestures are off by one unit in the last place of a float32."""

    def __init__(self, path, camera, random):
        self._random = random
        super().__init__(path, camera=camera)

    def prepare(self):
        super().prepare()
        for index, node in enumerate(self.nodes):
            if "motion" in node.get("extensions", {}).get(PHYSICS, ()):
                for part in ("translation", "rotation", "scale"):
                    pointer = f"/nodes/{index}/{part}"
                    self.player.set(pointer, self._nudged(self.player.get(pointer)))

    def perform(self, gesture):
        origin, direction = map(self._nudged, (gesture.origin, gesture.direction))
        super().perform(gesture._replace(origin=origin, direction=direction))

    def _nudged(self, point):
        unit = float(np.spacing(np.float32(max(map(abs, point)))))
        return tuple(each + self._random.choice((-unit, unit)) for each in point)


def is_rounding(file, picture):
    """Whether the file with such nudges ends as far from itself as a picture is from it."""
    if PHYSICS not in file.root.get("extensionsUsed", ()):
        return False
    own, random = file.picture(), Random(0)
    gap = distance(own, picture)
    for _ in range(TRIES if gap else 0):
        nudged = NudgedFile(file.path, file.camera, random)
        for gesture in file.gestures:
            nudged.perform(gesture)
        if nudged.selections == file.selections and distance(own, nudged.picture()) >= gap:
            return True
    return False
