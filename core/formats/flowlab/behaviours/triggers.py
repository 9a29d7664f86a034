"""Behaviours that the level's start, the frame, the keyboard and the mouse fire."""

from ....runtime.inputs import LEFT, RIGHT
from ....runtime.steps import Step
from ....scene_usage import ANY
from ....values import Value, as_int
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Config, behaviour
from ..controls import CLICKS, HOVERS, KEYS


def codes_of(config: Config) -> tuple[str, ...]:
    """Return the codes of the keys that a Keyboard node listens for."""
    return KEYS.get(as_int(config["keyCode"]) or 0, ())


def _key_name(config: Config) -> str:
    code = next(iter(codes_of(config)), "no key")
    return "any key" if code == ANY else code.removeprefix("Key").removeprefix("Digit")


@behaviour("Once", "> out", "triggers.Once", {"resetOnLevelStart": False})
def once(context: BehaviourContext) -> None:
    """Fires in the first frame of each instance."""
    fire, fired = context.trigger(context.out()), context.instance_table()
    if context.config["resetOnLevelStart"]:
        context.game.loader.reset_tables.append(fired)

    def poll(instance: int) -> None:
        if instance not in fired:
            fired[instance] = True
            fire(instance, 1.0)

    context.each_frame(poll)


@behaviour("Always", "> out")
def always(context: BehaviourContext) -> None:
    """Fires in every frame."""
    input_port, start = context.input_port("", context.out()), context.signals.start
    context.each_frame(lambda instance: start(input_port, instance, 1.0))


@behaviour(
    "Keyboard",
    "> down, up",
    "triggers.Keyboard",
    {"keyCode": 0.0, "repeats": False, "delay": 0.0},
    subject=_key_name,
)
def keyboard(context: BehaviourContext) -> None:
    """Fires when a key goes down, and when it comes up."""
    controls, state, codes = context.game.controls, context.state, codes_of(context.config)
    controls.keys.update(codes)
    down = context.trigger(context.out("down"))
    up = context.trigger(context.out("up"))
    is_any = ANY in codes
    key_events, held = controls.key_events, controls.held if context.config["repeats"] else {}
    period = max(int(context.config["delay"]), 0) + 1

    def poll(instance: int) -> None:
        for code, is_down, text in key_events.values():
            if is_any or code in codes:
                (down if is_down else up)(instance, text if is_any else 1.0)
        for code, (since, text) in held.items():
            frames = state.frame - since
            if (is_any or code in codes) and frames and not frames % period:
                down(instance, text if is_any else 1.0)

    context.each_frame(poll)


def _click_subject(config: Config) -> str:
    words = {"rightClick": "right", "anywhere": "anywhere"}
    return " ".join(word for setting, word in words.items() if config[setting])


@behaviour(
    "MouseClick",
    "> down, up, over, out",
    "triggers.MouseClick",
    {"rightClick": False, "anywhere": False},
    subject=_click_subject,
)
def mouse_click(context: BehaviourContext) -> None:
    """Fires when the instance is clicked, and when the mouse enters or leaves it."""
    controls = context.game.controls
    is_over = context.instance_table()
    anywhere = context.config["anywhere"]
    down, up, over, out = (
        context.trigger(context.out(name)) for name in ("down", "up", "over", "out")
    )
    wanted = RIGHT if context.config["rightClick"] else LEFT
    hovers = not context.node_context.node.flows.keys().isdisjoint(("over", "out"))
    controls.types[CLICKS].add(context.placement.type)
    controls.takes_any_click |= anywhere
    if hovers:
        controls.types[HOVERS].add(context.placement.type)

    def poll(instance: int) -> None:
        if hovers and is_over.get(instance, False) != (controls.hovered == instance):
            is_over[instance] = controls.hovered == instance
            (over if is_over[instance] else out)(instance, 1.0)
        for target, button, is_down in controls.clicks:
            if button == wanted and (anywhere or target == instance):
                (down if is_down else up)(instance, 1.0)

    context.each_frame(poll)
    context.add_to(context.game.mouse_triggers, poll)


@behaviour("MouseMove", "get > x, y", starts=lambda _: True)
def mouse_move(context: BehaviourContext) -> Actions:
    """Sends where the mouse is in the level, when it moves and when asked."""
    controls = context.game.controls
    controls.follows_mouse = True

    def tell(instance: int, _value: Value) -> Step | None:
        return context.send(instance, *zip("xy", controls.point, strict=True))

    fire = context.trigger(tell)
    context.each_frame(lambda instance: fire(instance, 1.0) if controls.has_moved else None)
    return {"get": tell}
