"""Behaviours that reach beyond their instance: messages, spawning, pausing, sound and the web."""

from collections.abc import Iterable

from ....graph import Usage
from ....runtime.outbox import Sound
from ....runtime.steps import Step
from ....scene.model import VISIBLE
from ....values import Value
from ...gltf.properties import FLAGS
from .. import limits
from ..kinds import Actions, Ports, behaviour, choice
from ..part import Part
from ..payload import Entry
from ..signals import BULK, Action
from ..values import as_number, as_text
from .detectors import LAST_CONTACT, LAST_RAY_HIT, WHOM, sieve
from .motion import POSES

SELF, REPLY, CHOSEN = "self", "reply", "chosen object"
LAST_SPAWNED, ALL_SPAWNED = "last spawned", "all spawned"
VISIBILITY = f"extensions/{FLAGS[VISIBLE]}/{VISIBLE}"


@behaviour("Mailbox", "> out", settings={"message": ""}, subject=lambda config: config["message"])
def mailbox(p: Part) -> None:
    """Sends the value of a message, as soon as that is sent to the instance."""
    inlet = p.inlet("message", p.out())
    p.game.mailboxes[p.config["message"]].own[p.place.type].append((p.place.order, inlet))


@behaviour(
    "Message",
    "send > done",
    settings={
        "message": "",
        "target": choice(
            SELF, LAST_CONTACT, LAST_RAY_HIT, LAST_SPAWNED, ALL_SPAWNED, REPLY, CHOSEN
        ),
        **WHOM,
    },
    subject=lambda config: f"{config['message']} to {config['target']}",
)
def message(p: Part) -> Actions:
    """Runs the Mailboxes of some instances, and then goes on."""
    target, types, keep = p.config["target"], p.world.types, sieve(p)
    boxes, senders = p.game.mailboxes[p.config["message"]], p.game.relation(REPLY)
    known, done = p.game.relation(target), p.leads("done")

    def recipients(me: int) -> Iterable[int]:
        if target in (CHOSEN, ALL_SPAWNED):
            p.signals.spend(len(types) * BULK // 16)
            return keep(types) if target == CHOSEN else [i for i, by in known.items() if by == me]
        other = me if target == SELF else known.get(me)
        return [other] if other is not None and other in types else []

    def send(me: int, value: Value) -> Step | None:
        deliveries = []
        for other in recipients(me):
            if inlets := boxes.of(types[other]):
                senders[other] = me
                deliveries += [(inlet, other, value) for inlet in inlets]
        return p.signals.deliver(deliveries + [(inlet, me, value) for inlet in done])

    return {"send": send}


@behaviour(
    "Spawn",
    "x, y, spawn > out",
    settings={"objectType": "", "spawnX": None, "spawnY": None},
    subject=lambda config: config["objectType"],
    usage=Usage(POSES),
)
def spawn(p: Part) -> Actions:
    """Makes a new instance of a type, which evaluates later in the same frame."""
    (x, set_x), (y, set_y) = (p.input(p.config[key], as_number) for key in ("spawnX", "spawnY"))
    world, out, type_ = p.world, p.out(), p.world.level.named.get(p.config["objectType"])
    last, makers = p.game.relation(LAST_SPAWNED), p.game.relation(ALL_SPAWNED)
    template = None if type_ is None else world.level.types[type_].template
    if type_ is not None:
        p.game.controls.spawnable.update(world.level.types[type_].lineage)

    def make(me: int, value: Value) -> Step | None:
        if type_ is None or template is None:
            return None
        if len(world.spawned) >= limits.INSTANCES:
            p.n.warn("level-limit", f"made nothing: {limits.INSTANCES:,} spawned instances exist")
            return None
        given = zip((x(me), y(me)), world.position(me), strict=True)
        point = (own if each is None else as_number(each) for each, own in given)
        last[me] = new = world.spawn(type_, template, *point)
        makers[new] = me
        p.game.newcomers.append(new)
        return out(me, value)

    return {"x": set_x, "y": set_y, "spawn": make}


@behaviour("Destroyer", "in > out", usage=Usage(writes=(f"/nodes/*/{VISIBILITY}",)))
def destroyer(p: Part) -> Actions:
    """Has the instance removed when the next frame begins."""
    out = p.out()
    p.writes(VISIBILITY, "in")

    def destroy(me: int, value: Value) -> Step | None:
        p.world.doomed[me] = None
        return out(me, value)

    return {"in": destroy}


@behaviour("PauseGame", "pause, play > pause, play", settings={"exempt": False})
def pause_game(p: Part) -> Actions:
    """Stops physics and behaviours, or lets them go on."""

    def turning(name: str) -> Action:
        out = p.out(name)

        def turn(me: int, value: Value) -> Step | None:
            p.game.set_paused(name == "pause")
            return out(me, value)

        return turn

    if p.config["exempt"]:
        p.game.exempted.add(p.place.type)
    return {name: turning(name) for name in ("pause", "play")}


SOUND_PORTS = ("play", "pause", "stop", "vol"), ("playing", "pause", "stop", "vol", "done")


def _short_sound(entry: Entry) -> Ports | None:
    return SOUND_PORTS if entry.inputs is None and not entry.json.get("ext") else None


@behaviour(
    "Sound",
    "play, pause, stop, vol, url, pan, pos, pitch"
    " > playing, pause, stop, vol, done, pan, pos, pitch",
    "components.SoundEffect2",
    {"sound": "", "volume": 100.0, "loop": False},
    layout=_short_sound,
    subject=lambda config: config["sound"],
)
def sound(p: Part) -> Actions:
    """Asks the host to play, pause or stop a sound."""
    name, set_name = p.input(p.config["sound"] or "sound", as_text)
    volume, set_volume = p.input(p.config["volume"], as_number)
    finish, loops, put = p.later("done"), p.config["loop"], p.n.machine.outbox.put

    def doing(action: str, output: str) -> Action:
        out = p.out(output)

        def act(me: int, value: Value) -> Step | None:
            if action == "volume":
                set_volume(me, value)
            level = max(0.0, min(volume(me) / 100, 1.0))
            put(Sound(p.state.frame, p.n.index, name(me), action, level, 0.0, loops))
            if action == "play" and not loops:
                finish(me)
            return out(me, value)

        return act

    return {
        "play": doing("play", "playing"),
        "vol": doing("volume", "vol"),
        "url": set_name,
        **{each: doing(each, each) for each in ("pause", "stop")},
        **{each: p.out(each) for each in ("pan", "pos", "pitch")},
    }


@behaviour(
    "FetchUrl", "fetch > out, fail", "gameflow.Link", {"url": ""}, subject=lambda c: c["url"]
)
def fetch_url(p: Part) -> Actions:
    """Fails in the next frame, since a graph never reaches the network."""
    fail = p.later("fail")
    return {"fetch": lambda me, _: fail(me)}
