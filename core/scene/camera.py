"""The active camera, as a host reports it."""

from math import nan
from typing import NamedTuple

from ..values import Value, Vector


class Camera(NamedTuple):
    """The active camera, in glTF's global space. The defaults serve a run without a window."""

    position: Vector = (0.0, 0.0, 5.0)
    rotation: Vector = (0.0, 0.0, 0.0, 1.0)
    perspective: Vector | None = (16 / 9, 0.8, 0.1, 1000.0)
    """Aspect ratio, vertical field of view, near and far."""
    orthographic: Vector | None = None
    """Half the width, half the height, near and far. If given, `perspective` is ignored."""

    def slots(self) -> list[Value]:
        """Return the camera as the values of its slots, with NaN for the unused projection."""
        unused = (nan,) * 4
        perspective = None if self.orthographic else self.perspective
        return [
            self.position,
            self.rotation,
            *(perspective or unused),
            *(self.orthographic or unused),
        ]
