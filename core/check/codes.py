"""Every diagnostic code: what it means, and what to do about it."""

from ..diagnostics import FIX_GRAPH, REPLAY, Code
from ..formats import FORMATS
from ..formats.gltf.repairs.log import KINDS

EXPORT_AGAIN = "Export or copy the file again."
UPGRADE = "Run `flowgraph upgrade` on the file."

GROUPS: dict[str, dict[str, Code]] = {
    "The file": {
        "unreadable": Code("A file cannot be opened", "Check its path and permissions."),
        "unwritable": Code("An output cannot be written", "Choose another path."),
        "not-json": Code("The text is not JSON", EXPORT_AGAIN),
        "not-gltf": Code("The JSON is not glTF 2", "Export it as glTF 2.0."),
        "bad-glb": Code("The GLB container is damaged", EXPORT_AGAIN),
        "bad-gltf": Code("The scene or an animation is malformed", EXPORT_AGAIN),
        "buffer": Code("A buffer cannot be read", "Keep it in the asset's folder."),
        "compressed": Code("Meshopt or Draco data cannot be decoded", EXPORT_AGAIN),
        "animation-target": Code("A channel targets nothing writable", "Retarget or remove it."),
        "size-limit": Code("The asset is past a size limit", "Split it, or make it smaller."),
        "graph-conflict": Code(
            "A file's graphs cannot run together", "Give the value one type in all of them."
        ),
        "no-graph": Code(
            "There is no behaviour graph", "Export with KHR_interactivity to get one."
        ),
        "graph-removed": Code(
            "A file that should have a graph has none",
            "Put it back with `flowgraph attach`, or use the file from before.",
        ),
        "draft-2024": Code("The graph follows the 2024 draft", "Export it with a current tool."),
        "no-faithful-repair": Code("An upgrade would change behaviour", FIX_GRAPH),
        "not-attached": Code(
            "A graph would behave differently in the file that it is attached to",
            "Optimise the file again, with the options that the message names.",
        ),
        "no-page": Code("A page cannot play the file", "Export it as the message says."),
    },
    "Validation": {
        "json-type": Code("A value has the wrong JSON type", "Give it the type that is named."),
        "empty": Code("An array or object is empty", "Leave it out."),
        "missing-property": Code("A required property is missing", "Add it."),
        "index-range": Code("An index names nothing", "Point it at an entry that exists."),
        "duplicate": Code("A type, event id or declaration is there twice", "Keep one of them."),
        "unknown-type": Code("A type signature is unknown", 'Check its spelling, or use "custom".'),
        "literal": Code("A value does not fit its type", "Change the value or the type."),
        "reserved-name": Code('An event value is named "event"', "Rename it."),
        "unknown-operation": Code(
            "An operation is unknown", "Check its spelling, or name its extension."
        ),
        "declared-sockets": Code("A core operation declares sockets", "Remove them."),
        "configuration": Code("A required configuration is missing or wrong", FIX_GRAPH),
        "missing-input": Code("A node lacks an input", "Link it, or give it a value."),
        "input-type": Code("An input has the wrong type", "Convert it, or link another value."),
        "two-sources": Code("An input has both a link and a value", "Remove one."),
        "unknown-output": Code(
            "A link names an output that does not exist", "Link another socket."
        ),
        "value-order": Code("A node reads a later node", "Put the node that it reads first."),
        "flow-order": Code("A node flows to itself or an earlier node", "Put its target after it."),
        "flow-cycle": Code("Flows form a loop", "Use a loop node or a custom event instead."),
    },
    "Repairs": {f"repair-{kind}": Code(meaning, UPGRADE) for kind, meaning in KINDS.items()},
    **{each.traits.name: dict(each.codes) for each in FORMATS if each.codes},
    "Lint": {
        "pointer-unresolved": Code(
            "A pointer names nothing in the asset", "Check its path and index."
        ),
        "pointer-type": Code("A pointer's property has another type", "Use the property's type."),
        "pointer-read-only": Code("A read-only property is written", "Write to another property."),
        "never-picked": Code(
            "A handler's node can never be picked", "Attach it to a pickable mesh."
        ),
        "unreachable": Code("No event leads to a node", "Link a flow into it, or remove it."),
        "unused-value": Code("Nothing reads a value node", "Link it, or remove it."),
        "missing-socket": Code("A flow names a socket that does not exist", "Check its spelling."),
        "nan-variable": Code("A variable is NaN whenever it is read", "Give it an initial value."),
        "default-configuration": Code(
            "A faulty configuration is replaced by the default", FIX_GRAPH
        ),
        "ignored-configuration": Code(
            "An operation has no such setting", "Check its spelling, or remove it."
        ),
        "unsupported-operation": Code(
            "An extension's operation is not supported", "Make sure that your viewers have it."
        ),
        "extensions-used": Code("An extension is missing from extensionsUsed", UPGRADE),
    },
    "Logic": {
        "never-taken": Code(
            "A branch, case or loop can never be taken",
            "Correct the condition, or what sets its variables.",
        ),
        "fixed-condition": Code(
            "A condition that reads variables can have only one result",
            "Correct the condition, or what sets its variables.",
        ),
        "stuck-state": Code(
            "A state has no way out, although the graph has one that was meant",
            f"Correct the value that is set, or the test for it. {REPLAY}",
        ),
        "event-not-received": Code(
            "Nothing receives an event", "Check its name and values, or add a receiver."
        ),
        "event-not-sent": Code("Nothing sends an event", "Check its name, or add a sender."),
        "out-of-range": Code(
            "A value is outside its property's range",
            "Colours go from 0 to 1, and the quaternion that does not turn is (0, 0, 0, 1).",
        ),
        "never-shown": Code("Nothing shows a write", "Check which object or material it names."),
        "overwritten": Code(
            "A write is replaced before anything shows it", "Check what both nodes name."
        ),
        "no-effect": Code("A node can never change anything", "Check its target and its value."),
        "repeated-handler": Code(
            "Two handlers do the same on the same event", "Delete one, or give it another target."
        ),
        "unpaired-hover": Code(
            "A hover begins on one node, and is undone on another", "Put both on the same node."
        ),
        "animation-time": Code(
            "A time does not fit its animation", "Read the animation's maxTime instead."
        ),
        "competing-animations": Code(
            "An animation starts while another still animates its properties",
            f"Check which animations are stopped before it. {REPLAY}",
        ),
        "wrong-unit": Code(
            "A constant looks like degrees or milliseconds", "Give radians and seconds."
        ),
        "differs-in-babylon": Code(
            "A valid graph behaves differently in Babylon.js",
            "If the file is for Babylon.js, get the result another way.",
        ),
    },
    "Running": {
        "unhandled-err": Code(
            "An err flow fired with nothing linked to it",
            f"Correct the inputs, or link err. {REPLAY}",
        ),
        "nan-written": Code(
            "NaN was written to the scene", f"Guard the value with math/isNaN. {REPLAY}"
        ),
        "operation-failed": Code(
            "Another add-on's operation raised an exception", "Report it to its makers."
        ),
        "work-limit": Code("A frame did too much work", f"Make the loop end. {REPLAY}"),
        "event-limit": Code(
            "Too many events or delays were waiting", f"Send fewer than are received. {REPLAY}"
        ),
        "physics-value": Code(
            "A body was given a shape or number that cannot be simulated",
            f"Keep sizes above zero, and numbers finite. {REPLAY}",
        ),
        "no-body": Code(
            "A node lacks the rigid body or trigger that the graph needs", "Give it one."
        ),
        "physics-unsupported": Code(
            "A part of a collider or joint is not simulated", "Build it in another way."
        ),
        "physics-limit": Code(
            "There were too many bodies, joints, triangles or contacts",
            "Use fewer, or simpler shapes.",
        ),
        "physics-failed": Code(
            "The physics engine could not go on", f"Avoid extreme sizes and masses. {REPLAY}"
        ),
        "physics-unavailable": Code(
            "The physics engine, or the Draco decoder that a collider needs, is not installed",
            "Use the download for your platform, or install DracoPy.",
        ),
        "scenario": Code(
            "A scenario file is faulty", "Correct the entry at this place in the scenario."
        ),
        "expectation": Code(
            "An expectation failed", "Correct the graph, or the entry in the scenario."
        ),
        "unmatched-scenario": Code(
            "A scenario has no asset", "Name it after its asset: door.scenario.json for door.glb."
        ),
        "test-failed": Code(
            "A test failed, and its own finding is left out", "Check again without --ignore."
        ),
        "sub-test": Code(
            "A self-checking asset reports a failure", "Compare its result with the specification."
        ),
    },
    "Behaviours": {
        "tree-fault": Code("A node cannot be compiled", "Correct the marked node in the editor."),
        "recursive-group": Code("A node group contains itself", "Take the inner group node out."),
        "lost-target": Code(
            "What a node acts on is gone, so it only passes its flow on",
            "Choose another in the node, or delete the node.",
        ),
    },
    "Blender": {
        "not-shown": Code(
            "Blender cannot show a property",
            "If it is not bound, use Bindings. Otherwise look at it in another viewer.",
        ),
        "not-finite": Code("Blender cannot show NaN or infinity", "Keep the value finite."),
        "keyframed": Code(
            "Keyframes or a driver overrule the graph", "Remove them to see the graph's value."
        ),
        "several-assets": Code(
            "A scene has two assets of a format that plays only one at a time",
            "Untick one under Play.",
        ),
        "import-failed": Code(
            "Blender cannot open or import the file", "Check it with the glTF validator."
        ),
        "not-exported": Code(
            "An export would lack something that the graph uses",
            "Include it in the export, or choose another in the node.",
        ),
        "stored-format": Code("A newer Flowgraph saved the asset", "Update the extension."),
        "needs-blender": Code(
            "A .blend was given outside Blender", "Run `blender -b -c flowgraph check`."
        ),
    },
    "The check itself": {
        "low-coverage": Code(
            "Fewer of a graph's nodes ran than --min-coverage asks for",
            "Remove the nodes that cannot run, or raise --effort.",
        ),
        "timeout": Code(
            "A file took longer than the time limit", "Raise --timeout, or simplify the asset."
        ),
        "crash": Code("The process checking a file died", "Check that file alone, and report it."),
    },
}
CODES = {code: entry for group in GROUPS.values() for code, entry in group.items()}
