"""Behaviours that notice other instances, and the camera."""

from collections.abc import Callable, Iterable
from math import dist, floor, isnan, tan

from ....graph import Usage
from ....maths import quaternion
from ....runtime.steps import Step
from ....values import Value, Vector
from ...gltf.object_model import ACTIVE_CAMERA, CAMERA_SLOTS
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Config, behaviour
from ..contacts import SIDES
from ..outlines import THINNEST, FrontOutline, Point
from ..physics_settings import CIRCLE, RECTANGLE
from ..poses import CELL
from ..setting_parsers import choice
from ..values import as_number, bounded
from .motion import POSES

LAST_CONTACT, LAST_RAY_HIT = "last contact", "last ray hit"
OBJECT_FILTER = {"objectType": "", "objectName": ""}
READS_POSES = Usage(POSES)


def filter_subject(config: Config) -> str:
    """Return the object type and the name that a node looks for, as its subject."""
    return " ".join(filter(None, (config["objectType"], config["objectName"])))


def object_filter(context: BehaviourContext) -> Callable[[Iterable[int]], tuple[int, ...]]:
    """Return a function that keeps the instances with a node's object type and object name."""
    instances = context.instances
    type_name = context.config["objectType"]
    name = context.config["objectName"]
    type_ = instances.level.named.get(type_name, -1)

    def fits(other: int) -> bool:
        if type_name and not instances.is_a(other, type_):
            return False
        return not name or instances.scene.nodes[instances.node_of(other)].name == name

    return lambda found: tuple(filter(fits, found))


@behaviour(
    "Collision",
    "> hit",
    settings={**OBJECT_FILTER, **dict.fromkeys(SIDES, True), "repeatDelay": 0.0},
    subject=filter_subject,
    usage=READS_POSES,
)
def collision(context: BehaviourContext) -> None:
    """Fires when the instance begins to touch another, unless its repeat delay is running."""
    contacts, keep = context.game.contacts, object_filter(context)
    delay, fire = int(context.config["repeatDelay"]), context.trigger(context.out("hit"))
    sides = {side for side in SIDES if context.config[side]}
    last = context.game.shared_table(LAST_CONTACT)
    # By instance: what it touched, and the frames until it may fire again.
    touched, waits = context.instance_table(), context.instance_table()
    context.game.bodies.listen(context.placement.type)

    def poll(instance: int) -> None:
        if not contacts.are_new:
            return
        touching = keep(found) if (found := contacts.touching(instance)) else ()
        if touching and len(sides) < len(SIDES):
            touching = tuple(contacts.on_sides(instance, touching, sides))
        if (frames := waits.pop(instance, 0)) > 1:
            waits[instance] = frames - 1
        before = touched.get(instance, ())
        if touching == before:
            return
        touched[instance] = touching
        for other in sorted({*touching} - {*before}):
            if instance in waits:
                break
            if delay > 0:
                waits[instance] = delay
            last[instance] = other
            fire(instance, 1.0)

    context.each_frame(poll)


@behaviour(
    "Sensor",
    "> enter, leave, count",
    settings={**OBJECT_FILTER, "width": 0.0, "height": 0.0, "shape": choice(RECTANGLE, CIRCLE)},
    subject=filter_subject,
    usage=READS_POSES,
)
def sensor(context: BehaviourContext) -> None:
    """Fires when another instance enters or leaves a region around this one."""
    contacts, bodies, keep = context.game.contacts, context.game.bodies, object_filter(context)
    enter, leave, count = (
        context.trigger(context.out(name)) for name in ("enter", "leave", "count")
    )

    inside, last = context.instance_table(), context.game.shared_table(LAST_CONTACT)
    width, height = (bounded(context.config[key]) / CELL for key in ("width", "height"))
    size = max(width, THINNEST), max(height, THINNEST)
    region = (
        FrontOutline(context.config["shape"], (0.0, 0.0), size) if min(width, height) > 0 else None
    )
    bodies.listen(context.placement.type, region)

    def poll(instance: int) -> None:
        if not contacts.are_new:
            return
        now, before = keep(contacts.touching(instance, region)), inside.get(instance, ())
        if now == before:
            return
        inside[instance] = now
        for fire, these, those in ((leave, before, now), (enter, now, before)):
            for other in sorted({*these} - {*those}):
                last[instance] = other
                fire(instance, 1.0)
        count(instance, float(len(now)))

    context.each_frame(poll)


@behaviour(
    "Proximity",
    "dist, check > x, y, miss",
    settings={**OBJECT_FILTER, "distance": 100.0, "mode": choice("closest", "first", "all")},
    subject=filter_subject,
    usage=READS_POSES,
)
def proximity(context: BehaviourContext) -> Actions:
    """Sends where the instances of a type are, within a distance. With no type, it misses."""
    reach, set_reach = context.stored_input(context.config["distance"], as_number)
    keep = object_filter(context)
    instances = context.instances
    spatial_index = context.game.spatial_index
    mode = context.config["mode"]
    miss = context.out("miss")

    def check(instance: int, _value: Value) -> Step | None:
        if not context.config["objectType"]:
            return miss(instance, 1.0)
        centre = instances.position(instance)
        near = keep(spatial_index.near(instance, centre, reach(instance)))
        points = list(map(instances.position, near))
        if not points:
            return miss(instance, 1.0)
        if mode != "all":
            points = [
                points[0] if mode == "first" else min(points, key=lambda at: dist(at, centre))
            ]
        rounded = ((float(floor(x + 0.5)), float(floor(y + 0.5))) for x, y in points)
        return context.send(
            instance, *(each for point in rounded for each in zip("xy", point, strict=True))
        )

    return {"dist": set_reach, "check": check}


@behaviour(
    "RayCast",
    "angle, length, cast > hit, miss",
    settings={**OBJECT_FILTER, "angle": 0.0, "length": 100.0, "stopAtFirst": True},
    subject=filter_subject,
    usage=READS_POSES,
)
def ray_cast(context: BehaviourContext) -> Actions:
    """Looks along a line, and sends the distance between the centres for what it enters."""
    (angle, set_angle), (length, set_length) = (
        context.stored_input(context.config[key], as_number) for key in ("angle", "length")
    )
    instances = context.instances
    keep = object_filter(context)
    miss = context.out("miss")
    last = context.game.shared_table(LAST_RAY_HIT)

    def cast(instance: int, value: Value) -> Step | None:
        start = (centre := context.game.spatial_index.centre)(instance)
        across, down = instances.heading(instance, angle(instance))
        end = (
            start[0] + across * bounded(length(instance)),
            start[1] + down * bounded(length(instance)),
        )
        met = keep(context.game.spatial_index.along(instance, start, end))[
            : 1 if context.config["stopAtFirst"] else None
        ]
        if not met:
            return miss(instance, value)
        last[instance] = met[0]
        return context.send(instance, *(("hit", dist(start, centre(each))) for each in met))

    return {"angle": set_angle, "length": set_length, "cast": cast}


def _is_in_view(camera: list[Value], corners: Iterable[Point], depth: float) -> bool:
    """Return whether a shape may be seen: not all its corners lie beyond one side of the view."""
    eye, rotation, aspect, field, _, _, half_width, half_height, _, _ = camera
    back, beyond = quaternion.conjugate(rotation), {0, 1, 2, 3, 4}
    for x, y in corners:
        offset: Vector = (x - eye[0], y - eye[1], depth - eye[2])
        right, up, behind = quaternion.rotate(offset, back)
        if not isnan(field):
            half_height = -behind * tan(bounded(field) / 2)
            half_width = half_height * aspect
        outside = right < -half_width, right > half_width, up < -half_height, up > half_height
        beyond &= {side for side, holds in enumerate((*outside, behind > 0)) if holds}
    return not beyond


@behaviour(
    "InView",
    "> in, out",
    settings={"buffer": 0.0},
    usage=Usage((*POSES, *(f"{ACTIVE_CAMERA}/{path}" for path in CAMERA_SLOTS))),
)
def in_view(context: BehaviourContext) -> None:
    """Fires when the instance enters or leaves the camera's view."""
    enters = context.trigger(context.out("in"))
    leaves = context.trigger(context.out("out"))
    seen = context.instance_table()
    first, buffer = context.instances.scene.camera, bounded(context.config["buffer"]) / CELL

    def poll(instance: int) -> None:
        corners = context.game.placements.of(instance).corners(buffer)
        if context.game.screen.has_camera:
            is_seen = context.game.screen.camera.sees([*corners])
        else:
            camera = context.state.slots[first : first + len(CAMERA_SLOTS)]
            is_seen = _is_in_view(camera, corners, context.instances.matrix(instance)[14])
        if is_seen != seen.get(instance, False):
            seen[instance] = is_seen
            (enters if is_seen else leaves)(instance, 1.0)

    context.each_frame(poll)
