"""What waits in a run's state for the next step."""

from typing import NamedTuple

from ..values import Vector
from .bodies import Body, Pose


class BodyEdit(NamedTuple):
    """All that has been done to one body since the last step. None leaves a part as it is."""

    was: Body | None
    """The body as the engine has it, or None if the engine has none under its key."""
    is_new: bool = False
    """Whether a new body has taken the key."""
    pose: Pose | None = None
    is_swept: bool = False
    """Whether a kinematic body travels to `pose` during the step, and pushes what is in its way."""
    linear: Vector | None = None
    angular: Vector | None = None
