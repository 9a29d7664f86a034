"""Generated editor files, played here and in Babylon.js itself."""

import shutil
from itertools import product
from random import Random

import babylon
import pytest
from flowgraph_core.formats.babylon.blocks import BLOCKS
from flowgraph_core.formats.babylon.values import type_of
from support.babylon_cases import differences, in_scene
from support.editor_graphs import Graph, coordinator, integer, mesh, rich

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
CUBE = {"parent": None, "size": [1, 1, 1], "rotation": [0, 0, 0], "scaling": [1, 1, 1]}
KEYS = [{"frame": 0, "value": 0}, {"frame": 12, "value": 3}]
SCENE = {
    "meshes": [
        {**CUBE, "name": "a", "position": [1, 2, 3], "rotation": [0.3, 0.5, 0.1], "material": "m"},
        {
            **CUBE,
            "name": "b",
            "position": [0, 1, 0],
            "scaling": [1, 2, 3],
            "parent": "a",
            "material": None,
        },
        {**CUBE, "name": "c", "position": [0, 0, 0], "material": None},
    ],
    "materials": [{"name": "m", "diffuseColor": [0.2, 0.4, 0.6]}],
    "animationGroups": [
        {
            "name": "up",
            "animations": [{"target": "c", "property": "position.y", "fps": 60, "keys": KEYS}],
        }
    ],
}
WATCH = {
    name: ["position", "absolutePosition", "scaling", "forward", "isVisible"] for name in "abc"
}
WIDTHS = {"Vector2": 2, "Vector3": 3, "Vector4": 4, "Quaternion": 4, "Color3": 3}
MATRICES = {"float2x2": "Matrix2D", "float3x3": "Matrix3D", "float4x4": "Matrix"}
UP = {"name": "up", "className": "AnimationGroup"}
DIFFERENT = [
    ("SmoothStep", None, ["bool"]),  # Babylon finds undefined equal to undefined, and gives 1.
    ("SmoothStep", None, ["Color3"]),
    ("SmoothStep", None, ["string"]),
    ("Multiply", "Quaternion", ["Matrix"]),  # Ours has length 1 even if the matrix is no rotation.
]
CONFIGS = {
    "Round": [{"roundHalfAwayFromZero": True}],
    "Multiply": [{"type": "Quaternion"}, {"preventIntegerFloatArithmetic": True}],
    "FloatToInt": [{"roundingMode": mode} for mode in ("floor", "ceil", "round")],
    "QuaternionFromAngles": [{"order": "xzy"}, {"order": "zyx"}],
    "Normalize": [{"nanOnZeroLength": True}],
    "MatrixDecompose": [{"keepDegenerateComponents": True}],
    "CombineMatrix": [{"inputIsColumnMajor": False}],
    "CombineMatrix3D": [{"inputIsColumnMajor": False}],
    "BitwiseAnd": [{"valueType": "boolean"}],
    "TransformVector": [{"vectorType": "Vector2"}, {"vectorType": "Vector4"}],
    "Random": [{"seed": 7}],
}


def sample(g, chance, kind):
    def number():
        return chance.choice(
            [chance.uniform(-1, 1), chance.uniform(-4, 4), chance.randrange(-6, 7) / 2]
        )

    if kind in ("unit3", "Quaternion"):
        parts = [chance.gauss(0, 1) for _ in range(3 if kind == "unit3" else 4)]
        length = sum(x * x for x in parts) ** 0.5
        return rich("Vector3" if kind == "unit3" else kind, *(x / length for x in parts))
    if kind in WIDTHS:
        return rich(kind, *(number() for _ in range(WIDTHS[kind])))
    if kind == "pose":
        parts = {"position": "Vector3", "rotationQuaternion": "Quaternion", "scaling": "Vector3"}
        return g.add("MatrixCompose", **{k: sample(g, chance, v) for k, v in parts.items()})
    if kind.startswith("Matrix"):
        count = {"Matrix2D": 4, "Matrix3D": 9, "Matrix": 16}[kind]
        return g.add(
            f"Combine{kind}", **{f"input_{i}": chance.randrange(-12, 13) / 4 for i in range(count)}
        )
    whole = integer(chance.choice([0, 1, -7, 2**31 - 1, chance.randrange(-99, 99)]))
    return {
        "float": number(),
        "int": whole,
        "bool": chance.random() < 0.5,
        "string": "2",
        "none": g.get("absent"),
    }[kind]


def kinds_for(name, shape):
    """Lists of what to give a block's inputs: all that it is meant for, and some mistakes."""
    own = [type_of(each) for each in shape.inputs.values()]
    vectors, count = ["Vector2", "Vector3", "Vector4", "Quaternion"], len(own)
    named = {
        "float2": "Vector2",
        "float3": "Vector3",
        "float4": "Vector4",
        "quaternion": "Quaternion",
        **MATRICES,
    }
    usual = [named.get(kind, kind) for kind in own]
    if name in ("VectorSlerp", "MathSlerp"):
        return [[kind, kind, "float"] for kind in (vectors[:2] if name[0] == "V" else vectors[3:])]
    if name in ("QuaternionFromDirections", "QuaternionFromUpForward"):
        return [["unit3"] * 2]
    if name == "MatrixDecompose":
        return [["pose"]]
    if name in ("Transpose", "Determinant", "InvertMatrix", "MatrixMultiplication"):
        return [[kind] * count for kind in (*MATRICES.values(), "float")]
    if name.startswith("Bitwise") and "Shift" not in name:
        return [[kind] * count for kind in ("int", "bool", "float")] + [["int", "bool"][:count]]
    if name in ("Length", "Dot", "Normalize"):
        return [[kind] * count for kind in (*vectors, "float", "Color3")]
    if "none" in own or (own == ["float"] and "To" not in name) or name == "Multiply":
        alike = [
            [kind] * count
            for kind in ("float", "int", *vectors, "Matrix", "bool", "Color3", "none")
        ]
        pairs = [("float", "int"), ("int", "float"), ("Vector3", "float"), ("float", "Vector3")]
        pairs += [("Vector4", "Quaternion"), ("Quaternion", "Vector4"), ("string", "string")]
        return alike + [[a, *[b] * (count - 1)] for a, b in pairs if count > 1]
    return [usual, ["Vector3" if kind == "Quaternion" else kind for kind in usual]]


def function_case(name, block):
    chance, g, steps = Random(name), Graph(), []
    for config in ([] if name == "Random" else [{}]) + CONFIGS.get(name, []):
        shape = block.sockets(config)
        for kinds, turn in product(kinds_for(name, shape), range(4)):
            if (name, config.get("type"), kinds[:1]) in DIFFERENT:
                continue
            inputs = {
                s: sample(g, chance, kind) for s, kind in zip(shape.inputs, kinds, strict=True)
            }
            # Through variables, whose types are known only during play. Babylon's Subtract
            # overwrites its first matrix, and would so change the variable.
            if turn % 2 and (name, kinds[:1]) != ("Subtract", ["Matrix"]):
                steps += [
                    g.set(f"{len(steps)} {socket}", value) for socket, value in inputs.items()
                ]
                inputs = {s: g.get(f"{len(steps) - len(inputs)} {s}") for s in inputs}
            node = g.add(name, config, **inputs)
            # Babylon's Combine blocks give the same object each time, so each is read only once.
            steps += [g.set(f"{len(steps)} {config} {kinds} {s}", node[s]) for s in shape.outputs]
    g.on(
        "SceneReady",
        g.add("Sequence", {"outputSignalCount": len(steps)}).to(
            **{f"out_{i}": x for i, x in enumerate(steps)}
        ),
    )
    return {"graph": coordinator(g), "frames": 0}


def flows_case(seed):
    """Execution blocks wired at random, with fan-outs, and with loops through delays and events."""
    chance, g = Random(seed), Graph(n=0)

    def count():
        return g.set("n", g.add("Add", a=g.get("n"), b=1))

    def below(limit):
        return g.add("LessThan", a=g.add("Modulo", a=g.get("n"), b=7), b=limit)

    data = {"eventId": "e", "eventData": {"value": {"type": "number", "value": 1}}}
    makers = [
        lambda: (count(), ["out"], []),
        lambda: (g.add("Branch", condition=below(3)), ["onTrue", "onFalse"], []),
        lambda: (g.add("Sequence", {"outputSignalCount": 2}), ["out_0", "out_1"], []),
        lambda: (
            g.add("Switch", {"cases": [0, 2]}, case=g.add("Modulo", a=g.get("n"), b=3)),
            ["out_0", "out_2", "default"],
            [],
        ),
        lambda: (
            g.add(
                "ForLoop",
                {"incrementIndexWhenLoopDone": chance.random() < 0.5},
                endIndex=chance.randrange(3),
                step=chance.choice([1, 0.75]),
            ),
            ["executionFlow", "completed"],
            ["index"],
        ),
        lambda: (
            g.add("WhileLoop", {"doWhile": chance.random() < 0.5}, condition=below(2)).to(
                executionFlow=count()
            ),
            ["completed"],
            [],
        ),
        lambda: (g.add("DoN", maxExecutions=integer(3)), ["out"], ["executionCount", "reset"]),
        lambda: (
            g.add("MultiGate", {"outputSignalCount": 2, "isLoop": chance.random() < 0.5}),
            ["out_0", "out_1"],
            ["lastIndex", "reset"],
        ),
        lambda: (g.add("FlipFlop"), ["onOn", "onOff"], ["value"]),
        lambda: (g.add("CallCounter"), ["out"], ["count", "reset"]),
        lambda: (g.add("Debounce", count=2), ["out"], ["currentCount", "reset"]),
        lambda: (g.add("Throttle", duration=0.04), ["out"], ["reset"]),
        lambda: (
            g.add("SetDelay", duration=chance.choice([0.02, 0.04])),
            ["out", "done"],
            ["lastDelayIndex", "cancel"],
        ),
        lambda: (g.add("CancelDelay", delayIndex=integer(chance.randrange(4))), ["out"], []),
        lambda: (g.add("SendCustomEvent", dict(data), value=g.get("n")), ["out"], []),
    ]
    made = [chance.choice(makers)() for _ in range(9)]
    for place, (node, exits, more) in enumerate(made):
        for name in exits:
            later = [
                n[x]
                for n, _, m in made[place + 1 :]
                for x in ("in", "in", *{"reset", "cancel"} & {*m})
            ]
            note = g.add(
                "ConsoleLog",
                {"messageTemplate": f"{place} {name} {{n}} {{x}}"},
                n=g.get("n"),
                x=node[more[0]] if more and more[0] != "reset" else 0,
            )
            node.to(**{name: [note, *chance.sample(later, min(len(later), chance.randrange(3)))]})
    received = g.add("ReceiveCustomEvent", dict(data))
    received.to(g.log(received["value"]), g.add("DoN", maxExecutions=integer(5)), made[4][0])
    waiting = g.add("WaitAll", {"inputSignalCount": 2}).to(completed=g.log("all"))
    g.on("SceneReady", made[0][0]).to(done=waiting["in_0"])
    g.on("SceneTick", count(), made[1][0]).to(done=waiting["in_1"])
    g.contexts *= 1 + seed % 2
    return {"graph": coordinator(g, dispatchEventsSynchronously=seed % 3 > 0), "frames": 8}


def animation_case(seed):
    chance, g = Random(seed), Graph(eased=0)
    curve = [0, 1, 2, 3, 4, 5, 11][seed % 7]
    parameters = (
        [chance.uniform(0, 1) for _ in range(4)] if curve == 11 else [chance.randrange(1, 4), 2.5]
    )
    easing = g.add("Easing", type=curve, mode=seed % 3, parameters=parameters)
    if seed % 4 == 0:
        easing = g.add(
            "BezierCurveEasing",
            mode=seed % 3,
            controlPoint1=rich("Vector2", 0.7, -0.3),
            controlPoint2=rich("Vector2", 0.1, 1.2),
        )
    type_, path = chance.choice(
        [
            ("Vector3", "position"),
            ("Vector3", "rotation"),
            ("Quaternion", "rotationQuaternion"),
            ("number", "scaling.y"),
        ]
    )
    ends = {
        f"value_{i}": sample(g, chance, "float" if type_ == "number" else type_) for i in (0, 1)
    }
    config = {"animationType": type_, "propertyName": path, "duration": 0.171}
    keys = g.add("Interpolation", config, easingFunction=easing["easingFunction"], **ends)
    first = g.add(
        "PlayAnimation",
        animation=keys["animation"],
        object=mesh("a"),
        speed=chance.choice([1, 1.3, -1.1]),
        loop=seed % 5 == 0,
    )
    ends = {
        "from": chance.choice([0, 2.5, 11]),
        "to": g.add("Constant", {"value": chance.choice([12, 7.63, 1])})["output"],
    }
    second = g.add(
        "PlayAnimation",
        animationGroup=UP,
        speed=chance.choice([1.37, 2.1]),
        loop=seed % 2 == 0,
        **ends,
    )
    for place, node in enumerate((first, second)):
        node.to(
            **{
                name: g.log(f"{place} {name}")
                for name in (
                    "done",
                    "error",
                    "animationEndEvent",
                    "animationLoopEvent",
                    "animationGroupLoopEvent",
                )
            }
        )
    endings = [
        lambda: g.add("StopAnimation", animationGroup=UP, stopAtFrame=chance.choice([-1, 9.1])).to(
            done=g.log("stopped")
        ),
        lambda: g.add("PauseAnimation", animationToPause=first["currentAnimationGroup"]),
        lambda: g.write(
            mesh("a"), path, sample(g, chance, "float" if type_ == "number" else type_)
        ),
        lambda: g.log("nothing"),
        lambda: g.add("Sequence").to(out_0=second),
    ]
    g.on("SceneReady", first, second)
    g.on("SceneTick", g.set("frame", second["currentFrame"]), g.set("time", second["currentTime"]))
    g.on("KeyDown", chance.choice(endings)())
    return {
        "graph": coordinator(g),
        "frames": 16,
        "inputs": [{"frame": 5, "type": "keyDown", "code": "KeyA", "key": "a"}],
    }


def scene_case(seed):
    chance, g = Random(seed), Graph(items=[3, "x", mesh("a")][:2], meshes=[mesh("a"), mesh("b")])
    writes = [
        ("rotation.y", 0.9),
        ("rotation", rich("Vector3", 4, -1, 2)),
        ("position.z", -2),
        ("isVisible", False),
    ]
    writes += [
        ("rotationQuaternion", rich("Quaternion", 0, 0.6, 0, 0.8)),
        ("material.diffuseColor.g", 0.1),
        ("material.alpha", 0.5),
    ]
    paths = [
        "name",
        "parent.name",
        "absolutePosition.x",
        "up.y",
        "right.z",
        "absoluteScaling.y",
        "material.diffuseColor.g",
        "material.alpha",
        "visibility",
        "nope",
    ]
    reads = [g.set(path, g.read(mesh("b" if path[0] != "m" else "a"), path)) for path in paths]
    reads += [g.set("index", g.add("IndexOf", object=mesh("b"), array=g.get("meshes"))["index"])]
    reads += [g.set("item", g.add("ArrayIndex", array=g.get("items"), index=seed % 3))]
    reads += [g.set("asset", g.add("GetAsset", {"type": "Mesh", "index": seed % 4}))]
    reads += [
        g.set("held", g.add("IsKeyPressed", key="KeyA", withShift=seed % 2 == 0)["isPressed"])
    ]
    reads += [
        g.set(
            "choice",
            g.add("Conditional", condition=g.get("held"), onTrue=1, onFalse="no")["output"],
        )
    ]
    reads += [
        g.set(
            "case",
            g.add("DataSwitch", {"cases": [0, 1]}, case=seed % 3, in_0="zero", in_1=0, default=9),
        )
    ]
    reads += [
        g.set(
            "own",
            g.add("Debug", input=g.read(g.add("Context")["userVariables"], "items.length"))[
                "output"
            ],
        )
    ]
    both = g.add("Add", a=g.add("Constant", {"value": 1})["output"], b=g.get("own"))
    reads += [g.add("SetVariable", {"variables": ["own", "again"]}, own=both, again=both)]
    g.on("SceneReady", *(g.write(mesh("a"), *each) for each in chance.sample(writes, 3)))
    g.on(
        "SceneTick",
        g.write(
            mesh("c"),
            "position",
            g.add("Add", a=g.read(mesh("c"), "position"), b=rich("Vector3", 0.11, 0.31, 0.29)),
        ),
        *reads,
    )
    meeting = g.add(
        "MeshIntersectionEvent",
        sourceMesh=mesh("c"),
        targetMeshes=g.get("meshes"),
        usePreciseIntersection=seed % 2 == 0,
    )
    meeting.to(onEnter=g.log(meeting["otherMesh"]), onExit=g.log(meeting["isIntersecting"]))
    events = {
        "MeshPick": "asset",
        **dict.fromkeys(
            (f"Pointer{x}" for x in ("Over", "Out", "Down", "Up", "Move")), "targetMesh"
        ),
    }
    for (event, socket), target in product(events.items(), chance.sample(["a", "b", "b", None], 4)):
        node = g.add(
            f"{event}Event",
            {"stopPropagation": chance.random() < 0.2},
            **{socket: target and mesh(target)},
        )
        stop = g.add(
            "StopEventPropagation",
            event=f"flowgraph://events/{event}",
            stopImmediate=chance.random() < 0.5,
        )
        node.to(
            g.log(f"{event} {target}"), g.log(node["pointerId"]), *[stop] * (chance.random() < 0.2)
        )
    released = g.add("KeyUpEvent", key="KeyA")
    released.to(g.log(released["keyValue"]), g.log(released["shiftKey"]))
    inputs = []
    for frame in range(1, 15):
        kind = chance.choice(
            [
                "pick",
                "hover",
                "hover",
                "pointerDown",
                "pointerUp",
                "pointerMove",
                "keyDown",
                "keyUp",
            ]
        )
        given = {
            "mesh": chance.choice("abbc"),
            "pointerId": frame % 2,
            "point": [0, 1, 0],
            "origin": [0, 5, -9],
        }
        key = {"code": chance.choice(["KeyA", "ShiftLeft"]), "key": "A", "shiftKey": frame % 2 == 0}
        inputs.append({"frame": frame, "type": kind, **(key if kind.startswith("key") else given)})
    return {"graph": coordinator(g), "frames": 14, "inputs": inputs}


CASES = {
    block.op.removeprefix("babylon/"): function_case(block.op.removeprefix("babylon/"), block)
    for block in BLOCKS.values()
    if block.family in ("maths", "geometry")
}
for make, count in ((flows_case, 60), (animation_case, 42), (scene_case, 24)):
    CASES |= {f"{make.__name__} {seed}": make(seed) for seed in range(count)}


@pytest.fixture(scope="module")
def results():
    jobs = [{**case, "scene": SCENE, "watch": WATCH} for case in CASES.values()]
    return dict(zip(CASES, babylon.play_editor_graphs(jobs), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_generated_case_gives_babylons_results(results, name):
    assert results[name].get("error") is None
    assert differences(in_scene(CASES[name]["graph"], SCENE), results[name])[:4] == []


def test_every_class_that_babylon_can_run_here_is_compared():
    graphs = (each["graph"]["_flowGraphs"][0] for each in CASES.values())
    compared = {block["className"] for graph in graphs for block in graph["allBlocks"]}
    others = (BLOCKS[name] for name in BLOCKS.keys() - compared)
    left = {each.op for each in others if each.family not in ("audio", "physics")}
    # The first overflows Babylon's stack, and the second is in test_babylon_pointers.py.
    assert left == {"babylon/TransformCoordinatesSystem", "babylon/JsonPointerParser"}
