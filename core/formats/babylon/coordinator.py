"""What all the graphs of one file share. Babylon calls this the coordinator."""

from ...graph import Event, Variable
from .execution_context import ExecutionContext
from .property_paths import PropertyPaths
from .scene import BabylonScene
from .sounds import SoundClip
from .values import ValueType


class Coordinator:
    """A file's scene, contexts, variables, custom events and sounds. The reader fills it in."""

    def __init__(self, scene: BabylonScene) -> None:
        self.scene = scene
        self.contexts: list[ExecutionContext] = []
        self.paths = PropertyPaths(scene, self.contexts)
        self.is_synchronous = True
        """Whether a custom event arrives at once, and not in the next frame."""
        self.variables: list[Variable] = []
        self.variable_types: list[ValueType] = []
        self.events: list[Event] = []
        self.sounds: dict[str, SoundClip] = {}
        self.ops: set[str] = set()
        """The names of the operations that the file's blocks use."""
