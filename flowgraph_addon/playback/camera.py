"""The active camera that a graph sees: a viewport's view, or the scene camera."""

from math import atan
from typing import Any

from mathutils import Matrix

from ...core import Camera
from ..bindings import curves
from ..bindings.fields import Field
from ..bindings.nodes import as_quaternion, rotation_attribute
from .actor import Actor

LENS = ("lens", "ortho_scale", "clip_start", "clip_end")


def from_view(actor: Actor, space: Any, view: Any) -> Camera:
    to_asset, projection = actor.stage.site.space().inverted_safe(), view.window_matrix
    width, height = 1 / projection[0][0], 1 / projection[1][1]
    world, clip = view.view_matrix.inverted_safe(), (space.clip_start, space.clip_end)
    if view.view_perspective == "ORTHO":  # Blender leaves such a view at the point it looks at.
        world @= Matrix.Translation((0, 0, view.view_distance))
    return _camera(to_asset @ world, view.is_perspective, width, height, clip)


def from_scene(actor: Actor, frame: float) -> Camera | None:
    site = actor.stage.site
    camera, render = _scene_camera(site.scene, frame), site.scene.render
    if camera is None:
        return None
    data = camera.data
    lens, scale, near, far = (curves.value_at(Field(data, name), frame) for name in LENS)
    aspect = (
        render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    )
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    half = scale / 2 if data.type == "ORTHO" else sensor / 2 / lens
    is_upright = data.sensor_fit == "VERTICAL" or (data.sensor_fit == "AUTO" and aspect < 1)
    height = half if is_upright else half / aspect
    root = site.block(site.layout["root"])
    space = site.space(_world(root, frame) if root else Matrix())
    local = _as_node(actor, camera)
    placed = local or space.inverted_safe() @ _world(camera, frame)
    return _camera(placed, data.type != "ORTHO", height * aspect, height, (near, far))


def fingerprint(actor: Actor) -> list[Any]:
    """Changes when `from_scene` would, at any frame."""
    site, marks = actor.stage.site, []
    scene, render = site.scene, site.scene.render
    bound = [(marker.frame, marker.camera) for marker in scene.timeline_markers if marker.camera]
    cameras = [camera for _, camera in bound] or [scene.camera]
    marks += [render.resolution_x, render.resolution_y, [frame for frame, _ in bound]]
    for each in filter(None, [*cameras, site.block(site.layout["root"])]):
        marks.append(each.session_uid)
        if _as_node(actor, each) is None:
            marks += [curves.fingerprint(f) for link in _chain(each) for f in _transform(link)]
            if each.type == "CAMERA":
                marks += [curves.fingerprint(Field(each.data, name)) for name in LENS]
                marks.append(each.data.type)
    return marks


def _camera(placed: Any, is_perspective: bool, width: float, height: float, clip: Any) -> Camera:
    """`width` and `height` are half the view's, at a distance of one if it has perspective."""
    position, turn, _ = placed.decompose()
    pose = (position[:], (turn.x, turn.y, turn.z, turn.w))
    if is_perspective:
        return Camera(*pose, (width / height, 2 * atan(height), *clip))
    return Camera(*pose, None, (width, height, *clip))


def _scene_camera(scene: Any, frame: float) -> Any:
    bound = sorted((m for m in scene.timeline_markers if m.camera), key=lambda marker: marker.frame)
    passed = [marker for marker in bound if marker.frame <= frame] or bound[:1]
    camera = passed[-1].camera if passed else scene.camera
    return camera if camera and camera.type == "CAMERA" else None


def _as_node(actor: Actor, camera: Any) -> Any:
    """Where the object model has a camera that is one of the asset's own and that play can move."""
    site, model = actor.stage.site, actor.player.asset.scene
    if camera.type != "CAMERA" or not any(
        camera.data in site.blocks(b) for b in site.layout["cameras"].values()
    ):
        return None
    for index, node in enumerate(site.layout["nodes"]):
        if camera in site.blocks(node["parts"]):
            slots = {
                model.nodes[n].translation + i for n in model.ancestry(index) for i in range(3)
            }
            if not slots.isdisjoint(actor.changes):
                flat = model.global_matrix(index, actor.player.state.slots)
                return Matrix([flat[row::4] for row in range(4)])
    return None


def _chain(each: Any) -> list[Any]:
    return [*_chain(each.parent), each] if each.parent else [each]


def _transform(each: Any) -> list[Field]:
    return [
        Field(each, name) for name in ("location", rotation_attribute(each.rotation_mode), "scale")
    ]


def _world(each: Any, frame: float) -> Any:
    """From keyframes alone, since `matrix_world` is stale in a jump and in a render."""
    world = Matrix()
    for link in _chain(each):
        if link.constraints or link.parent_type != "OBJECT":
            world = link.matrix_world.copy()
            continue
        location, turn, scale = (curves.value_at(field, frame) for field in _transform(link))
        local = Matrix.LocRotScale(location, as_quaternion(link.rotation_mode, turn), scale)
        world = world @ (link.matrix_parent_inverse @ local if link.parent else local)
    return world
