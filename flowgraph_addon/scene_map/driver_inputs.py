"""Finds the properties that drivers read. A path may lead from one data-block to another."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, DriverVariable, FCurve, Scene
from bpy.utils import escape_identifier

PATH_STEP = re.compile(r'\["(?:[^"\\]|\\.)*"\]|\[\d+\]|\.?\w+')
COMPONENT = re.compile(r"\[\d+\]$")


class DriverInput(NamedTuple):
    """One target of a driver's variable, with the data-block that has what it reads."""

    variable: DriverVariable
    target: Any
    block: ID
    path: str
    """From that data-block to a property. It is empty where a transform is read."""

    @property
    def keyed_path(self) -> str:
        """The data path that an F-curve for the property has."""
        return COMPONENT.sub("", self.path)

    def point_at(self, block: ID) -> None:
        """Read the same of another data-block."""
        if self.path:
            self.variable.type = "SINGLE_PROP"
            self.target.id_type, self.target.data_path = block.id_type, self.path
        self.target.id = block


def inputs_of(curve: FCurve) -> Iterator[DriverInput]:
    """Yield all that a driver reads itself."""
    for variable in curve.driver.variables if curve.driver else ():
        for target in variable.targets:
            start, path = target.id, target.data_path if variable.type == "SINGLE_PROP" else ""
            if variable.type == "CONTEXT_PROP":
                start, path = bpy.context.scene, _from_scene(target)
            if start:
                yield DriverInput(variable, target, *_last_block(start, path))


def with_scene_drivers(curve: FCurve) -> list[FCurve]:
    """Return a driver, and those that set the properties of a scene which it depends on."""
    found = [curve]
    for each in (each for one in found for each in inputs_of(one)):
        if isinstance(each.block, Scene) and (data := each.block.animation_data):
            setting = (e for e in data.drivers if e.data_path == each.keyed_path and not e.mute)
            found += [e for e in setting if e not in found]
    return found


def _from_scene(target: Any) -> str:
    """Return the path of a Context Property's target, starting at the scene."""
    path, layer = str(target.data_path), bpy.context.view_layer
    if target.context_property == "ACTIVE_SCENE" or not (layer and path):
        return path
    return f'view_layers["{escape_identifier(layer.name)}"]{"" if path[0] == "[" else "."}{path}'


def _last_block(start: ID, path: str) -> tuple[ID, str]:
    """Return the last data-block that a path passes, and the rest of the path."""
    for step in reversed(list(PATH_STEP.finditer(path))[1:]):
        with suppress(ValueError):
            found = start.path_resolve(path[: step.start()])
            if isinstance(found, ID) and not found.is_embedded_data:
                return found, path[step.start() :].lstrip(".")
    return start, path
