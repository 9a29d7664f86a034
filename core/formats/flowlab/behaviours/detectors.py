"""Behaviours that notice other instances, and the camera."""

from collections.abc import Callable, Iterable
from itertools import product
from math import dist, floor, hypot, isnan, tan

from ....graph import Usage
from ....maths import quaternion
from ....runtime.steps import Step
from ....values import Value, Vector
from ...gltf.object_model import ACTIVE_CAMERA, CAMERA_SLOTS
from ..kinds import Actions, Config, behaviour, choice
from ..part import Part
from ..space import Box, Point, around
from ..values import as_number, bounded
from ..world import CELL
from .motion import POSES

LAST_CONTACT, LAST_RAY_HIT = "last contact", "last ray hit"
WHOM = {"objectType": "", "objectName": ""}
LOOKS = Usage(POSES)
SIDES = ("left", "top", "right", "bottom")


def whom(config: Config) -> str:
    return " ".join(filter(None, (config["objectType"], config["objectName"])))


def sieve(p: Part) -> Callable[[Iterable[int]], tuple[int, ...]]:
    """Keeps the instances of the node's object type, or of one below it, and with its name."""
    world, type_name, name = p.world, p.config["objectType"], p.config["objectName"]
    type_ = world.level.named.get(type_name, -1)

    def fits(other: int) -> bool:
        if type_name and not world.is_a(other, type_):
            return False
        return not name or world.scene.nodes[world.node_of(other)].name == name

    return lambda found: tuple(filter(fits, found))


def _scan(p: Part, look: Callable[[int], Iterable[int]]) -> dict[int, tuple[int, ...]]:
    """Look after each physics step. Gives what each instance found, until it takes that out."""
    found, keep = p.memory(), sieve(p)
    p.game.scans.own[p.place.type].append(
        (p.place.order, lambda me: found.update({me: keep(look(me))}))
    )
    return found


def _side(mine: Box, other: Box) -> str:
    """That on which the two overlap least."""
    depths = other[2] - mine[0], other[3] - mine[1], mine[2] - other[0], mine[3] - other[1]
    return SIDES[depths.index(min(depths))]


@behaviour(
    "Collision",
    "> hit",
    settings={**WHOM, **dict.fromkeys(SIDES, True), "repeatDelay": 0.0},
    subject=whom,
    usage=LOOKS,
)
def collision(p: Part) -> None:
    """Fires when the instance begins to touch another, unless its repeat delay is running."""
    space, delay, fire = p.game.space, int(p.config["repeatDelay"]), p.trigger(p.out("hit"))
    sides, last = {side for side in SIDES if p.config[side]}, p.game.relation(LAST_CONTACT)

    def look(me: int) -> list[int]:
        touching = space.touching(me)
        if len(sides) == len(SIDES):
            return touching
        return [other for other in touching if _side(space.box(me), space.box(other)) in sides]

    found, contacts, waits = _scan(p, look), p.memory(), p.memory()
    """What the instance touches now and touched before, and the frames until it may fire again."""

    def poll(me: int) -> None:
        touching = found.pop(me, None)
        if touching is None:
            return
        if (frames := waits.pop(me, 0)) > 1:
            waits[me] = frames - 1
        before = contacts.get(me, ())
        if touching == before:
            return
        contacts[me] = touching
        for other in sorted({*touching} - {*before}):
            if me in waits:
                break
            if delay > 0:
                waits[me] = delay
            last[me] = other
            fire(me, 1.0)

    p.each_frame(poll)


@behaviour(
    "Sensor",
    "> enter, leave, count",
    settings={**WHOM, "width": 0.0, "height": 0.0},
    subject=whom,
    usage=LOOKS,
)
def sensor(p: Part) -> None:
    """Fires when another instance enters or leaves a region around this one."""
    space, halves = p.game.space, (p.config["width"] / 2, p.config["height"] / 2)
    enter, leave, count = (p.trigger(p.out(name)) for name in ("enter", "leave", "count"))

    def look(me: int) -> list[int]:
        if min(halves) <= 0:
            return space.touching(me)
        return space.others(me, around(p.world.position(me), *halves))

    found, inside, last = _scan(p, look), p.memory(), p.game.relation(LAST_CONTACT)

    def poll(me: int) -> None:
        now, before = found.pop(me, None), inside.get(me, ())
        if now is None or now == before:
            return
        inside[me] = now
        for fire, these, those in ((leave, before, now), (enter, now, before)):
            for other in sorted({*these} - {*those}):
                last[me] = other
                fire(me, 1.0)
        count(me, float(len(now)))

    p.each_frame(poll)


def _gap(point: Point, box: Box) -> float:
    x, y = point
    return hypot(max(box[0] - x, x - box[2], 0.0), max(box[1] - y, y - box[3], 0.0))


@behaviour(
    "Proximity",
    "dist, check > x, y, miss",
    settings={**WHOM, "distance": 100.0, "mode": choice("closest", "first", "all")},
    subject=whom,
    usage=LOOKS,
)
def proximity(p: Part) -> Actions:
    """Sends where the instances of a type are, within a distance. With no type, it misses."""
    (reach, set_reach), keep = p.input(p.config["distance"], as_number), sieve(p)
    world, space, mode, miss = p.world, p.game.space, p.config["mode"], p.out("miss")

    def check(me: int, _value: Value) -> Step | None:
        if not p.config["objectType"]:
            return miss(me, 1.0)
        centre, radius = world.position(me), reach(me)
        near = keep(space.others(me, around(centre, radius, radius)))
        points = [world.position(each) for each in near if _gap(centre, space.box(each)) <= radius]
        if not points:
            return miss(me, 1.0)
        if mode != "all":
            points = [
                points[0] if mode == "first" else min(points, key=lambda at: dist(at, centre))
            ]
        rounded = ((float(floor(x + 0.5)), float(floor(y + 0.5))) for x, y in points)
        return p.send(me, *(each for point in rounded for each in zip("xy", point, strict=True)))

    return {"dist": set_reach, "check": check}


@behaviour(
    "RayCast",
    "angle, length, cast > hit, miss",
    settings={**WHOM, "angle": 0.0, "length": 100.0, "stopAtFirst": True},
    subject=whom,
    usage=LOOKS,
)
def ray_cast(p: Part) -> Actions:
    """Looks along a line, and sends the distance between the centres for what it enters."""
    (angle, set_angle), (length, set_length) = (
        p.input(p.config[key], as_number) for key in ("angle", "length")
    )
    world, keep, miss, last = p.world, sieve(p), p.out("miss"), p.game.relation(LAST_RAY_HIT)

    def cast(me: int, value: Value) -> Step | None:
        start, (across, down) = around(world.position(me), 0, 0)[:2], world.heading(me, angle(me))
        end = start[0] + across * bounded(length(me)), start[1] + down * bounded(length(me))
        met = keep(p.game.space.along(me, start, end))[: 1 if p.config["stopAtFirst"] else None]
        if not met:
            return miss(me, value)
        last[me] = met[0]
        return p.send(me, *(("hit", dist(start, world.position(each))) for each in met))

    return {"angle": set_angle, "length": set_length, "cast": cast}


def _is_in_view(camera: list[Value], box: Box, depth: float) -> bool:
    """Unless all its corners lie beyond one side of the view."""
    eye, rotation, aspect, field, _, _, half_width, half_height, _, _ = camera
    back, beyond = quaternion.conjugate(rotation), {0, 1, 2, 3, 4}
    for x, y in product(box[::2], box[1::2]):
        offset: Vector = (x / CELL - eye[0], -y / CELL - eye[1], depth - eye[2])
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
def in_view(p: Part) -> None:
    """Fires when the instance enters or leaves the camera's view."""
    enters, leaves, seen = p.trigger(p.out("in")), p.trigger(p.out("out")), p.memory()
    first, buffer = p.world.scene.camera, bounded(p.config["buffer"])

    def poll(me: int) -> None:
        left, top, right, bottom = p.game.space.box(me)
        box = left - buffer, top - buffer, right + buffer, bottom + buffer
        camera = p.state.slots[first : first + len(CAMERA_SLOTS)]
        if (is_seen := _is_in_view(camera, box, p.world.matrix(me)[14])) != seen.get(me, False):
            seen[me] = is_seen
            (enters if is_seen else leaves)(me, 1.0)

    p.each_frame(poll)
