"""Takes: recorded runs, which the .blend keeps as scenario files."""

from collections.abc import Callable, Mapping

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import ID, Object

on_choice: list[Callable[[bpy.types.Scene], None]] = []
"""What to call when the user has chosen another take, or none. Registering the add-on fills it."""


class TakeObject(bpy.types.PropertyGroup):
    """A data-block that a take mentions, under the name that it had then."""

    object: PointerProperty(type=ID)


class Take(bpy.types.PropertyGroup):
    scenario: StringProperty()
    targets: StringProperty(description="The data-blocks that the scenario's indices stand for")
    objects: CollectionProperty(type=TakeObject)
    frame: FloatProperty(description="The frame at which the scene stood while it was recorded")


def _chosen(_holder: object, context: bpy.types.Context) -> None:
    for listener in on_choice if context.scene else ():
        assert context.scene
        listener(context.scene)


class TakeHolder(bpy.types.PropertyGroup):
    """The takes of one program."""

    takes: CollectionProperty(type=Take)
    take: IntProperty(name="Take", description="The take for the timeline", update=_chosen)
    use_take: BoolProperty(
        name="Use Take",
        description="Replay the chosen take on the timeline; otherwise the graph gets no input",
        default=True,
        update=_chosen,
    )

    def chosen_take(self) -> Take | None:
        return self.takes[self.take] if 0 <= self.take < len(self.takes) else None

    def scenario(self) -> str:
        """Return what the timeline replays, or an empty text for nothing."""
        take = self.chosen_take()
        return str(take.scenario) if take and self.use_take else ""

    def add_take(
        self, name: str, scenario: str, targets: str, blocks: Mapping[str, ID], frame: float | None
    ) -> None:
        take = self.takes.add()
        if frame is not None:
            take.frame = frame
        take.name, take.scenario, take.targets = name, scenario, targets
        for known_as, each in blocks.items():
            entry = take.objects.add()
            entry.name, entry.object = known_as, each
        self.take, self.use_take = len(self.takes) - 1, True


class InstanceTakes(TakeHolder):
    """The takes of an asset that is linked or instanced, and so cannot hold them itself.

    Its name lists the nested instances, if the outermost has others inside.
    """

    asset: PointerProperty(type=bpy.types.Collection)
    instancer: PointerProperty(type=Object)


CLASSES = (TakeObject, Take, InstanceTakes)
