"""Network, store and device behaviours, as in a desktop browser that is offline and logged out."""

from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Layout, Ports, behaviour
from ..payload import PayloadNode
from ..poses import CELL
from ..signals import Action

ONLINE = {
    "FetchUrl": "Fetch URL",
    "UserInfo": "User Info",
    **{name: name for name in ("Leaderboard", "Achievement", "Cloud")},
}
"""The titles of the behaviours that need the network, by name."""


def _passed_on(context: BehaviourContext, *names: str) -> dict[str, Action]:
    return {name: context.out(name) for name in names}


def _next_frame(context: BehaviourContext, output: str) -> Action:
    queue = context.later(output)
    return lambda instance, _: queue(instance)


def _answer(context: BehaviourContext, *outputs: tuple[str, Value]) -> Action:
    return lambda instance, _: context.send(instance, *outputs)


def _silent(name: str, ports: str, description: str, layout: Layout = lambda _: None) -> None:
    """Define a behaviour that sends nothing."""

    def link(_context: BehaviourContext) -> None:
        return None

    link.__doc__ = description
    behaviour(name, ports, ignores_keys=True, layout=layout)(link)


def _gesture_ports(saved: PayloadNode) -> Ports | None:
    return ((), ("out", "done")) if saved.outputs == 2 else None


def _controller_ports(saved: PayloadNode) -> Ports | None:
    return ((), ("out",)) if saved.outputs == 1 else None


_silent("Achievement", "grant > out", "Sends nothing, since nobody is logged in.")
_silent("ExitGame", "exit >", "Does nothing, as in a browser.")
_silent("Shake", "> out", "Never fires, as in a browser.")
_silent("Accelerometer", "> x, y, z", "Never fires, as in a browser.")
_silent("Gesture", "> x, y, done", "Never fires, as without a touch screen.", layout=_gesture_ports)
_silent(
    "Controller", "> down, up", "Never fires, as with none connected.", layout=_controller_ports
)


@behaviour(
    "FetchUrl",
    "fetch > out, fail",
    "gameflow.Link",
    {"url": "", "load": False, "img": False},
    subject=lambda config: config["url"],
)
def fetch_url(context: BehaviourContext) -> Actions:
    """Fails to load in the next frame. If it is only to open a page, it passes its input on."""
    loads = context.config["load"] or context.config["img"]
    return {"fetch": _next_frame(context, "fail") if loads else context.out()}


@behaviour(
    "Leaderboard", "score, get, show, hide > score, get, show, hide, failed", ignores_keys=True
)
def leaderboard(context: BehaviourContext) -> Actions:
    """Sends no score, fails to get the scores, and passes `show` and `hide` on."""
    return {"get": _next_frame(context, "failed"), **_passed_on(context, "show", "hide")}


@behaviour("UserInfo", "get > id, name", ignores_keys=True)
def user_info(context: BehaviourContext) -> Actions:
    """Sends the id 0 and an empty name, since nobody is logged in."""
    return {"get": _answer(context, ("id", 0.0), ("name", ""))}


@behaviour("Cloud", "name, set, get, clear > set, get, clear, fail", ignores_keys=True)
def cloud(context: BehaviourContext) -> Actions:
    """Fails to set, get or clear a value, in the next frame."""
    return dict.fromkeys(("set", "get", "clear"), _next_frame(context, "fail"))


@behaviour("Ad", "banner, full, hide, reward > banner, close, hide, reward", ignores_keys=True)
def ad(context: BehaviourContext) -> Actions:
    """Shows nothing and gives no reward. It passes `banner` and `hide` on, and `full` closes."""
    return {"full": _next_frame(context, "close"), **_passed_on(context, "banner", "hide")}


@behaviour("GameCenter", "score, display > score, display", ignores_keys=True)
def game_center(context: BehaviourContext) -> Actions:
    """Passes each input on."""
    return _passed_on(context, "score", "display")


@behaviour("Clipboard", "copy > out", ignores_keys=True)
def clipboard(context: BehaviourContext) -> Actions:
    """Passes its input on, and leaves the clipboard alone."""
    return {"copy": context.out()}


@behaviour("Vibrate", "time > out", ignores_keys=True)
def vibrate(context: BehaviourContext) -> Actions:
    """Passes its input on."""
    return {"time": context.out()}


@behaviour(
    "FullScreen",
    "on, off, toggle, get w, get h > on, off, toggle, width, height",
    ignores_keys=True,
)
def full_screen(context: BehaviourContext) -> Actions:
    """Passes `on`, `off` and `toggle` on, and sends the size of the game's screen."""
    width, height = (cells * CELL for cells in context.game.level.levels.screen)
    sizes = {
        "get w": _answer(context, ("width", width)),
        "get h": _answer(context, ("height", height)),
    }
    return _passed_on(context, "on", "off", "toggle") | sizes


@behaviour("DeviceCheck", "in > browser, mobile, desktop", ignores_keys=True)
def device_check(context: BehaviourContext) -> Actions:
    """Sends its input from `browser`."""
    return {"in": context.out("browser")}


@behaviour("TouchCheck", "in > touch, mouse", ignores_keys=True)
def touch_check(context: BehaviourContext) -> Actions:
    """Sends its input from `mouse`."""
    return {"in": context.out("mouse")}
