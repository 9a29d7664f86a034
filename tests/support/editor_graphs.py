"""Writes Babylon.js Flow Graph Editor JSON, with only the sockets that are used."""

import json
from typing import NamedTuple

UNSUFFIXED = ("MatrixDecompose", "MatrixCompose", "BezierCurveEasing", "FunctionReference")
UNSUFFIXED += ("BooleanTo", "FloatTo", "IntTo")


def rich(name, *numbers):
    return {"className": name, "value": list(numbers)}


def integer(value):
    return {"className": "FlowGraphInteger", "value": value}


def mesh(name, kind="Mesh"):
    return {"id": name, "name": name, "className": kind}


class Port(NamedTuple):
    block: "Block"
    name: str


class Block:
    def __init__(self, graph, name, config):
        suffix = "" if name.startswith(UNSUFFIXED) else "Block"
        self.id = f"{graph.name} {len(graph.blocks)}"
        self.json = {"className": name if "/" in name else f"FlowGraph{name}{suffix}"}
        self.json |= {"uniqueId": self.id, "config": config or {}}
        self.json |= {f"{a}{b}": [] for a in ("data", "signal") for b in ("Inputs", "Outputs")}

    def __getitem__(self, name):
        return Port(self, name)

    def point(self, side, name):
        found = next((each for each in self.json[side] if each["name"] == name), None)
        if found is None:
            found = {"uniqueId": f"{self.id} {side} {name}", "name": name, "connectedPointIds": []}
            self.json[side].append(found | {"_connectionType": int(side.endswith("Outputs"))})
        return found and next(each for each in self.json[side] if each["name"] == name)

    def to(self, *chain, **signals):
        """Link the named signals, and run a chain of blocks from `out` to `out`."""
        if chain:
            signals["out"] = chain[0]
            (chain[0] if isinstance(chain[0], Block) else chain[0].block).to(*chain[1:])
        for name, targets in signals.items():
            for each in targets if isinstance(targets, list) else [targets]:
                block, socket = (each, "in") if isinstance(each, Block) else each
                other = block.point("signalInputs", socket)["uniqueId"]
                self.point("signalOutputs", name)["connectedPointIds"].append(other)
        return self


class Graph:
    def __init__(self, name="Graph", **variables):
        self.name, self.blocks = name, []
        self.contexts = [{"_userVariables": variables, "_connectionValues": {}}]

    def add(self, name, config=None, /, **inputs):
        block = Block(self, name, config)
        for socket, given in inputs.items():
            point = block.point("dataInputs", socket)
            if isinstance(given, Block | Port):
                source, output = (given, "value") if isinstance(given, Block) else given
                point["connectedPointIds"].append(source.point("dataOutputs", output)["uniqueId"])
            elif given is not None:
                point["defaultValue"] = given
        self.blocks.append(block)
        return block

    def get(self, name):
        return self.add("GetVariable", {"variable": name})

    def set(self, name, value):
        return self.add("SetVariable", {"variable": name}, value=value)

    def log(self, message):
        return self.add("ConsoleLog", message=message)

    def read(self, owner, path):
        return self.add("GetProperty", object=owner, propertyName=path)

    def write(self, owner, path, value):
        return self.add("SetProperty", object=owner, propertyName=path, value=value)

    def on(self, event, *chain, **inputs):
        return self.add(f"{event}Event", **inputs).to(*chain)

    def json(self):
        blocks = [each.json for each in self.blocks]
        return {"name": self.name, "allBlocks": blocks, "executionContexts": self.contexts}


def coordinator(*graphs, **more):
    return json.loads(json.dumps({"_flowGraphs": [each.json() for each in graphs], **more}))


def save(path, *graphs, **more):
    path.write_text(json.dumps(coordinator(*graphs, **more)))
    return path


def walker(name="Cube"):
    """Moves right while D is held, and one unit forwards for each press of W."""
    g = Graph()
    for event, axis, amount in (("SceneTick", "x", 0.05), ("KeyDown", "z", 1)):
        moved = g.add("Add", a=g.read(mesh(name), f"position.{axis}"), b=amount)
        step = g.write(mesh(name), f"position.{axis}", moved)
        if event == "KeyDown":
            g.add("KeyDownEvent", {"ignoreRepeat": True}, key="KeyW").to(step)
        else:
            held = g.add("IsKeyPressed", key="KeyD")["isPressed"]
            g.on(event, g.add("Branch", condition=held).to(onTrue=step))
    return g
