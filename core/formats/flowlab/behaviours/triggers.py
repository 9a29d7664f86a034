"""Behaviours that the level's start, the frame, the keyboard and the mouse fire."""

from ....runtime.inputs import LEFT, RIGHT
from ....runtime.steps import Step
from ....scene_usage import ANY
from ....values import Value, as_int
from ..controls import CLICKS, HOVERS, KEYS
from ..kinds import Actions, Config, behaviour
from ..part import Part


def codes_of(config: Config) -> tuple[str, ...]:
    return KEYS.get(as_int(config["keyCode"]) or 0, ())


def _key_name(config: Config) -> str:
    code = next(iter(codes_of(config)), "no key")
    return "any key" if code == ANY else code.removeprefix("Key").removeprefix("Digit")


@behaviour("Once", "> out", "triggers.Once", {"resetOnLevelStart": False})
def once(p: Part) -> None:
    """Fires in the first frame of each instance."""
    fire, fired = p.trigger(p.out()), p.memory()

    def poll(me: int) -> None:
        if me not in fired:
            fired[me] = True
            fire(me, 1.0)

    p.each_frame(poll)


@behaviour("Always", "> out")
def always(p: Part) -> None:
    """Fires in every frame."""
    inlet, start = p.inlet("", p.out()), p.signals.start
    p.each_frame(lambda me: start(inlet, me, 1.0))


@behaviour(
    "Keyboard",
    "> down, up",
    "triggers.Keyboard",
    {"keyCode": 0.0, "repeats": False, "delay": 0.0},
    subject=_key_name,
)
def keyboard(p: Part) -> None:
    """Fires when a key goes down, and when it comes up."""
    controls, state, codes = p.game.controls, p.state, codes_of(p.config)
    controls.keys.update(codes)
    down, up, is_any = p.trigger(p.out("down")), p.trigger(p.out("up")), ANY in codes
    strokes, held = controls.strokes, controls.held if p.config["repeats"] else {}
    period = max(int(p.config["delay"]), 0) + 1

    def poll(me: int) -> None:
        for code, is_down, text in strokes.values():
            if is_any or code in codes:
                (down if is_down else up)(me, text if is_any else 1.0)
        for code, (since, text) in held.items():
            frames = state.frame - since
            if (is_any or code in codes) and frames and not frames % period:
                down(me, text if is_any else 1.0)

    p.each_frame(poll)


@behaviour(
    "MouseClick",
    "> down, up, over, out",
    "triggers.MouseClick",
    {"rightClick": False, "anywhere": False},
    subject=lambda c: ("right " * c["rightClick"] + "anywhere" * c["anywhere"]).strip(),
)
def mouse_click(p: Part) -> None:
    """Fires when the instance is clicked, and when the mouse enters or leaves it."""
    controls, is_over, anywhere = p.game.controls, p.memory(), p.config["anywhere"]
    down, up, over, out = (p.trigger(p.out(name)) for name in ("down", "up", "over", "out"))
    wanted = RIGHT if p.config["rightClick"] else LEFT
    hovers = not p.n.node.flows.keys().isdisjoint(("over", "out"))
    controls.types[CLICKS].add(p.place.type)
    controls.takes_any_click |= anywhere
    if hovers:
        controls.types[HOVERS].add(p.place.type)

    def poll(me: int) -> None:
        if hovers and is_over.get(me, False) != (controls.hovered == me):
            is_over[me] = controls.hovered == me
            (over if is_over[me] else out)(me, 1.0)
        for target, button, is_down in controls.clicks:
            if button == wanted and (anywhere or target == me):
                (down if is_down else up)(me, 1.0)

    p.each_frame(poll)
    p.game.mouse_triggers.own[p.place.type].append((p.place.order, poll))


@behaviour("MouseMove", "get > x, y", starts=lambda _: True)
def mouse_move(p: Part) -> Actions:
    """Sends where the mouse is in the level, when it moves and when asked."""
    controls = p.game.controls
    controls.follows_mouse = True

    def tell(me: int, _value: Value) -> Step | None:
        return p.send(me, *zip("xy", controls.point, strict=True))

    fire = p.trigger(tell)
    p.each_frame(lambda me: fire(me, 1.0) if controls.has_moved else None)
    return {"get": tell}
