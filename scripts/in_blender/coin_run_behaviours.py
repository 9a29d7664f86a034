"""The behaviours of the example game, as Flowlab's Copy would give them."""

from typing import Any

TYPES = {
    "Once": ("triggers.Once", 0, 1),
    "Keyboard": ("triggers.Keyboard", 0, 2),
    "Number": ("logic.Value", 3, 1),
    "Text": ("data.TextBlock", 3, 1),
    "Global": ("logic.Global", 3, 1),
    "Filter": ("logic.Filter2", 2, 2),
    "SaveValue": ("logic.Storage", 2, 1),
    "Impulse": ("components.Impulse", 3, 3),
    "Always": ("triggers.Always", 0, 1),
    "Collision": ("triggers.Collision", 0, 1),
    "Velocity": ("components.Velocity", 3, 3),
    "RayCast": ("components.RayCast", 3, 2),
    "Camera": ("components.Camera", 6, 6),
    "Attacher": ("components.Attacher", 4, 2),
    "Destroyer": ("components.Destroyer", 1, 1),
    "Rotation": ("components.Rotation", 2, 2),
    "Label": ("gui.Label", 4, 4),
    "Bar": ("gui.Bar", 1, 1),
    "Alert": ("gui.Alert", 2, 1),
    "LoadLevel": ("gameflow.LoadLevel", 2, 2),
    "RestartGame": ("gameflow.RestartGame", 1, 1),
}
"""By behaviour: its type after `logic.`, and how many inputs and outputs it has."""
SET, GET, ADD = range(3)
LEFT, RIGHT, SPACE = 37, 39, 32
Step = tuple[str, int, dict[str, Any]]
"""A behaviour, the input at which the signal enters it, and its settings."""


class Workspace:
    """Lays chains of behaviours out in rows."""

    def __init__(self) -> None:
        self._nodes: list[dict[str, Any]] = []
        self._links: list[list[str]] = []
        self._rows = 0

    def chain(self, *steps: Step, after: int | None = None, output: int = 0) -> list[int]:
        """Add a row in which each first output leads to the next step. Return the nodes."""
        first, x = len(self._nodes), 0 if after is None else self._nodes[after]["x"] + 220
        for column, (name, port, settings) in enumerate(steps):
            type_, inputs, outputs = TYPES[name]
            node = {"id": str(index := len(self._nodes)), "behaviorType": f"logic.{type_}"}
            place = {"x": x + 220 * column, "y": 160 * self._rows}
            counts = {"inputCount": inputs, "outputCount": outputs}
            self._nodes.append({**node, **place, **counts, **settings})
            if after is not None:
                self.link(after, output, index, port)
            after, output = index, 0
        self._rows += 1
        return list(range(first, len(self._nodes)))

    def link(self, source: int, output: int, target: int, port: int) -> None:
        self._links.append([f"{source}o{output}", f"{target}i{port}"])

    @property
    def payload(self) -> dict[str, Any]:
        return {"data": {"behavior": {"v": "3", "nodes": self._nodes, "links": self._links}}}


def step(name: str, port: int = 0, **settings: object) -> Step:
    return name, port, settings


def number(value: float) -> Step:
    return step("Number", GET, startVal=value)


def variable(name: str, port: int) -> Step:
    return step("Global", port, tag=name, dataType=2, v=2)


def hero(width: int) -> Workspace:
    """Runs, jumps from the ground, wears a propeller, and has the camera follow it."""
    w = Workspace()
    for key, speed in ((LEFT, -6), (RIGHT, 6)):
        pressed = step("Keyboard", keyCode=key, repeats=True)
        keyboard, _, velocity = w.chain(pressed, number(speed), step("Velocity"))
        w.link(w.chain(number(0), after=keyboard, output=1)[0], 0, velocity, 0)
    ground = step("RayCast", 2, objectType="Ground", angle=90, length=20)
    w.chain(step("Keyboard", keyCode=SPACE), ground, number(11), step("Impulse", 1))
    w.chain(step("Once"), step("Attacher", objectType="Propeller", offsetY=-22))
    w.chain(step("Camera", left=0, top=0, right=width, bottom=12))
    return w


def propeller() -> Workspace:
    w = Workspace()
    w.chain(step("Always"), number(9), step("Rotation", 1))
    return w


def coin() -> Workspace:
    w = Workspace()
    w.chain(step("Collision", objectType="Hero"), step("Destroyer"), variable("score", ADD))
    return w


def door() -> Workspace:
    w = Workspace()
    w.chain(step("Collision", objectType="Hero"), step("LoadLevel", pickLevel="next level"))
    return w


def goal() -> Workspace:
    """Saves the score if it is the best yet, and offers another game."""
    w = Workspace()
    [hit] = w.chain(step("Collision", objectType="Hero"))
    beats = step("Filter", 0, mode="greater than", gateVal=0)
    _, gate = w.chain(variable("best", GET), beats, after=hit)
    w.link(w.chain(variable("score", GET), after=hit)[0], 0, gate, 1)
    w.chain(step("SaveValue", storageKey="best", dataType=2), variable("best", SET), after=gate)
    alert = step("Alert", title="You made it!", message="Every coin?", buttonLabel="Play again")
    w.chain(alert, step("RestartGame"), after=hit)
    return w


def scoreboard(coins: int) -> Workspace:
    """Shows the score and the best one. It is kept between levels, so its Once is the game's."""
    w = Workspace()
    once, *_ = w.chain(step("Once"), number(0), variable("score", SET))
    w.chain(step("SaveValue", 1, storageKey="best", dataType=2), variable("best", SET), after=once)
    for name, x, alignment in (("score", 12, "left"), ("best", 500, "right")):
        [always] = w.chain(step("Always"))
        caption = step("Text", GET, startVal=f"{name.title()} ")
        label = step("Label", labelX=x, labelY=6, size=22, outlineSize=1.5, alignment=alignment)
        _, text, _ = w.chain(caption, step("Text", SET), label, after=always)
        [value] = w.chain(variable(name, GET), after=always)
        w.link(value, 0, text, ADD)
        if name == "score":
            w.chain(step("Bar", maxValue=coins, barX=14, barY=38, barColor="#ffcc33"), after=value)
    return w
