"""The active camera that a graph sees: a viewport's view, or the scene camera."""

from math import atan
from operator import attrgetter

import bpy
from bpy.types import Object, RegionView3D, Scene, SpaceView3D, TimelineMarker
from mathutils import Matrix

from ...core import Camera
from ..bindings import authored_values, fcurves
from ..bindings.fields import Field
from . import object_poses
from .clock import Clock
from .running_asset import RunningAsset

LENS = ("lens", "ortho_scale", "clip_start", "clip_end", "sensor_width", "sensor_height")


def movers(running: RunningAsset, assets: list[RunningAsset]) -> list[RunningAsset]:
    """Return the other programs that can move the scene's camera, or a program's root."""
    bound = running.sync.bound
    placed = [each for each in (*_cameras(bound.scene), bound.root) if each]
    others = (each for each in assets if each is not running and running.wants_camera)
    return [other for other in others if any(object_poses.can_place(other, e) for e in placed)]


def from_view(running: RunningAsset, space: SpaceView3D, view: RegionView3D) -> Camera:
    """Return a viewport's view as a camera in a program's space."""
    bound, projection = running.sync.bound, view.window_matrix
    to_world = bound.space()
    if running.camera_movers:  # Blender does not have yet what they have done in this step.
        to_world = object_poses.space(running, bound.scene.frame_current_final)
    to_asset = to_world.inverted_safe()
    width, height = 1 / projection[0][0], 1 / projection[1][1]
    world, clip = view.view_matrix.inverted_safe(), (space.clip_start, space.clip_end)
    if view.view_perspective == "ORTHO":  # Blender leaves such a view at the point it looks at.
        world @= Matrix.Translation((0, 0, view.view_distance))
    return _camera(to_asset @ world, view.is_perspective, width, height, clip)


def request_samples(running: RunningAsset) -> None:
    """Tell a run's samples all that the scene's cameras need of them, at any frame."""
    scene = running.sync.bound.scene
    cuts = [marker.frame for marker in _cuts(scene)]
    for frame in cuts or [scene.frame_start]:
        from_scene(running, frame)


def from_scene(running: RunningAsset, frame: float) -> Camera | None:
    """Return the scene camera at a frame, in a program's space."""
    bound = running.sync.bound
    camera, render = (
        marked_camera(bound.scene, frame) or _own_camera(bound.scene),
        bound.scene.render,
    )
    if camera is None or not isinstance(data := camera.data, bpy.types.Camera):
        return _default(running, frame)
    values = (running.samples.value_at(Field(data, name), frame) for name in LENS)
    lens, scale, near, far, sensor_width, sensor_height = values
    aspect = (
        render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    )
    sensor = sensor_height if data.sensor_fit == "VERTICAL" else sensor_width
    half = scale / 2 if data.type == "ORTHO" else sensor / 2 / lens
    is_upright = data.sensor_fit == "VERTICAL" or (data.sensor_fit == "AUTO" and aspect < 1)
    height = half if is_upright else half / aspect
    placed = object_poses.played(running, camera) or (
        object_poses.space(running, frame).inverted_safe()
        @ object_poses.world(running, camera, frame)
    )
    return _camera(placed, data.type != "ORTHO", height * aspect, height, (near, far))


def _default(running: RunningAsset, frame: float) -> Camera | None:
    """Return the camera of a run without one, in a program's space, if that is not the world's."""
    to_asset = object_poses.space(running, frame).inverted_safe()
    placed = to_asset @ running.sync.bound.space(Matrix()) @ Matrix.Translation(Camera().position)
    position, turn, _ = placed.decompose()
    found = Camera((position.x, position.y, position.z), (turn.x, turn.y, turn.z, turn.w))
    return found if running.camera or found != Camera() else None


def fingerprint(running: RunningAsset) -> list[object]:
    """Return what changes whenever the scene camera does, at any frame."""
    bound, marks = running.sync.bound, list[object]()
    scene, render = bound.scene, bound.scene.render
    cuts = [marker.frame for marker in _cuts(scene)]
    marks += [render.resolution_x, render.resolution_y, cuts]
    marks += [render.pixel_aspect_x, render.pixel_aspect_y]
    for each in filter(None, [*_cameras(scene), bound.root]):
        marks.append(object_poses.fingerprint(running, each))
        if (
            isinstance(each.data, bpy.types.Camera)
            and object_poses.played_node(running, each) is None
        ):
            marks += [
                each.data.type,
                each.data.sensor_fit,
                *(fcurves.fingerprint(Field(each.data, name)) for name in LENS),
            ]
    return marks


def _camera(
    placed: Matrix, is_perspective: bool, width: float, height: float, clip: tuple[float, float]
) -> Camera:
    """`width` and `height` are half the view's, at a distance of one if it has perspective."""
    position, turn, _ = placed.decompose()
    pose = ((position.x, position.y, position.z), (turn.x, turn.y, turn.z, turn.w))
    if is_perspective:
        return Camera(*pose, (width / height, 2 * atan(height), *clip))
    return Camera(*pose, None, (width, height, *clip))


def _cameras(scene: Scene) -> list[Object | None]:
    marked: list[Object | None] = [each.camera for each in _cuts(scene)]
    return marked or [_own_camera(scene)]


def _cuts(scene: Scene) -> list[TimelineMarker]:
    """Return the markers that switch the camera. Blender skips one that is disabled in renders."""
    return [each for each in scene.timeline_markers if each.camera and not each.camera.hide_render]


def marked_camera(scene: Scene, frame: float) -> Object | None:
    """Return the camera that markers choose for the first playhead that shows a step."""
    if not (cuts := _cuts(scene)):
        return None
    clock = Clock.of(scene)
    shown = clock.keyed_frame(clock.playhead(frame))
    if passed := [each for each in cuts if each.frame <= shown]:
        return max(passed, key=attrgetter("frame")).camera
    return min(cuts, key=attrgetter("frame")).camera


def _own_camera(scene: Scene) -> Object | None:
    """Return the scene's camera, and not a game's that stands in for it."""
    found: Object | None = authored_values.authored_block(Field(scene, "camera"))
    return found
