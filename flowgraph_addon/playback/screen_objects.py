"""Shows a game's overlay as planes and text objects, so that a render and a bake have it too."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from math import floor, isfinite, radians
from typing import Any

import bpy
from bpy.types import Camera, Material, Object, Scene
from mathutils import Color, Matrix, Vector

from ..bindings.fields import GONE, Field, FieldValue
from ..bindings.material_copies import use_nodes
from ..compiling.screen_shapes import ScreenRectangle, ScreenShape, ScreenText, ShapeAnchor
from ..nodes.typed_api import given
from ..scene_map.blocks import TEMPORARY
from .camera import marked_camera
from .game_camera import DISTANCE
from .running_asset import RunningAsset

NAME = "Game Screen"
FLAT = 1e-3
"""The depth of a shape, as a part of its height. An outline is a bevel, which has depth."""
HIDDEN_FROM = ("diffuse", "glossy", "transmission", "volume_scatter", "shadow")
PlacedShape = tuple[ScreenShape, Object | None, Matrix]
"""A shape, its parent, and the matrix to that parent's space from pixels with y upwards."""


class ScreenObjects:
    """Keeps temporary objects for the shapes on a screen, and hides those that it has to spare."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.is_for_bake = False
        """If so, viewports show the objects too, and each keeps its text, which cannot be keyed."""
        self._objects: dict[object, Object] = {}
        self._material: Material | None = None
        self._shown: set[Object] = set()
        self._values: dict[Field, FieldValue] = {}

    def show(self, assets: list[RunningAsset], frame: float) -> None:
        """Show the overlays of some runs to the camera of a frame, and hide all else."""
        counts, before = Counter[object](), self._shown
        self._values, self._shown = {}, set()
        for shape, parent, matrix in (e for a in assets for e in _placed_shapes(a, frame)):
            kind = parent, type(shape), self.is_for_bake and _text_settings(shape)
            counts[kind] += 1
            if (key := (kind, counts[kind])) not in self._objects:
                self._objects[key] = self._add(shape, parent)
            with suppress(*GONE):
                self._place(self._objects[key], shape, matrix)
        for each in before - self._shown:
            with suppress(*GONE):
                each.hide_render = each.hide_viewport = True

    def written(self) -> Iterator[tuple[Field, FieldValue]]:
        """Yield what `show` has set last on the objects that it has shown."""
        return iter(self._values.items())

    def _place(self, each: Object, shape: ScreenShape, matrix: Matrix) -> None:
        if isinstance(shape, ScreenRectangle):
            width, height = shape.width, shape.height
        else:
            width = height = shape.size
        location, turn, scale = (matrix @ Matrix.Translation((shape.x, -shape.y, 0))).decompose()
        pose = {
            "location": location[:],
            "rotation_euler": turn.to_euler()[:],
            "scale": (scale.x * width, scale.y * height, scale.y * height * FLAT),
            "color": (*Color(shape.colour[:3]).from_srgb_to_scene_linear()[:], shape.colour[3]),
            "hide_render": False,
            "hide_viewport": not self.is_for_bake,
        }
        values = {Field(each, name): value for name, value in pose.items()}
        settings = {Field(each.data, name): value for name, value in _text_settings(shape)}
        for field, value in (values | settings).items():
            if field.get() != value:
                field.set(value)
        self._values |= values
        self._shown.add(each)

    def _add(self, shape: ScreenShape, parent: Object | None) -> Object:
        data: Any
        if isinstance(shape, ScreenText):
            data = bpy.data.curves.new(NAME, "FONT")
            data.offset_y, data.resolution_u, data.bevel_resolution = -1, 4, 0
        else:
            data = bpy.data.meshes.new(NAME)
            data.from_pydata([(0, 0, 0), (0, -1, 0), (1, -1, 0), (1, 0, 0)], [], [(0, 1, 2, 3)])
        self._material = self._material or _add_material()
        data.materials.append(self._material)
        each = bpy.data.objects.new(NAME, data)
        data[TEMPORARY] = each[TEMPORARY] = each.hide_select = True
        each.parent = parent
        for rays in HIDDEN_FROM:
            setattr(each, f"visible_{rays}", False)
        given(self._scene.collection).objects.link(each)
        return each


def _text_settings(shape: ScreenShape) -> tuple[tuple[str, FieldValue], ...]:
    """Return the names and values of the properties that a shape gives its object's data."""
    if isinstance(shape, ScreenRectangle):
        return ()
    body = shape.line.encode(errors="replace").decode().replace("\0", "")
    bevel = Vector((shape.spread / shape.size, 0)).x  # In single precision, as Blender keeps it.
    return ("body", body), ("align_x", shape.alignment.upper()), ("bevel_depth", bevel)


def _placed_shapes(running: RunningAsset, frame: float) -> Iterator[PlacedShape]:
    """Yield the shapes of a run's overlay, each a little nearer than the one before."""
    scene, state = running.sync.bound.scene, running.player.state
    if (picture := running.adapter.picture(state)) is None:
        return
    camera = marked_camera(scene, floor(frame)) or scene.camera
    if camera is None or not isinstance(camera.data, Camera):
        return
    shapes = [(e, layer.anchor) for layer in picture.layers for e in layer.shapes if _is_seen(e)]
    corners = _view_corners(running, camera.data, frame)
    # The game's own camera has no perspective, so there a label can be in front of everything.
    lift = DISTANCE / 2 if camera.get(TEMPORARY) else 1.0
    for place, (shape, anchor) in enumerate(shapes):
        nearness = place / len(shapes)
        if anchor:
            yield shape, None, running.sync.bound.space() @ _anchored(anchor, lift + nearness / 10)
        else:
            distance = camera.data.clip_start * (3 - 1.5 * nearness)
            yield shape, camera, _fitted(picture.size, corners, distance, camera.data)


def _is_seen(shape: ScreenShape) -> bool:
    if isinstance(shape, ScreenText):
        is_there = bool(shape.line.strip()) and shape.size > 0
    else:
        is_there = shape.width != 0 and shape.height != 0
    return is_there and all(isfinite(each) for each in shape if isinstance(each, float))


def _anchored(anchor: ShapeAnchor, lift: float) -> Matrix:
    turn = Matrix.Rotation(-radians(anchor.angle), 4, "Z")
    return Matrix.Translation((*anchor.position, lift)) @ turn @ Matrix.Scale(anchor.pixel, 4)


def _view_corners(running: RunningAsset, data: Camera, frame: float) -> tuple[Vector, Vector]:
    """Return the bottom left and top right of a camera's view, at a distance of one."""
    right, _, left, _ = data.view_frame(scene=running.sync.bound.scene)
    zoom = Field(data, "ortho_scale" if data.type == "ORTHO" else "lens")
    change = running.samples.value_at(zoom, frame) / zoom.get()  # That is of the frame before.
    scale = change if data.type == "ORTHO" else 1 / (change * -left.z)
    return left.xy * scale, right.xy * scale


def _fitted(
    size: tuple[float, float], corners: tuple[Vector, Vector], distance: float, data: Camera
) -> Matrix:
    """Return the matrix that makes a screen as large as fits a camera's view, at some distance."""
    low, high = (each * (1 if data.type == "ORTHO" else distance) for each in corners)
    pixel, middle = min((high.x - low.x) / size[0], (high.y - low.y) / size[1]), (low + high) / 2
    corner = middle.x - size[0] * pixel / 2, middle.y + size[1] * pixel / 2, -distance
    return Matrix.Translation(corner) @ Matrix.Scale(pixel, 4)


def _add_material() -> Material:
    """Return a temporary material that shows an object's Color, whatever the light."""
    material: Material = bpy.data.materials.new(NAME)
    material[TEMPORARY] = True
    use_nodes(material)
    tree = given(material.node_tree)
    tree.nodes.clear()
    kinds = ("ObjectInfo", "BsdfTransparent", "Emission", "MixShader", "OutputMaterial")
    info, clear, light, mix, output = (tree.nodes.new(f"ShaderNode{each}") for each in kinds)
    tree.links.new(info.outputs["Color"], light.inputs[0])
    factors = info.outputs["Alpha"], clear.outputs[0], light.outputs[0]
    for source, target in zip(factors, mix.inputs, strict=True):
        tree.links.new(source, target)
    tree.links.new(mix.outputs[0], output.inputs[0])
    return material
