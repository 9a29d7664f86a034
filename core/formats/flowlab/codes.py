"""The diagnostic codes that only Flowlab graphs get."""

from ...diagnostics import FIX_GRAPH, REPLAY, Code

CODES = {
    "bad-payload": Code("A copy of behaviours is malformed", "Copy them again in Flowlab."),
    "bad-level": Code(
        "A type's parent, objects or physics are faulty", "Correct that setting, or paste again."
    ),
    "bad-link": Code("A link or a bundle's port leads nowhere", "Copy both its ends."),
    "bad-setting": Code("A setting's value cannot be used", FIX_GRAPH),
    "unknown-setting": Code(
        "A behaviour of an inferred type has unknown settings, and does not run",
        "Choose its behaviour and settings in the editor, or give `--choices`.",
    ),
    "inferred-behaviour": Code(
        "A behaviour's type and setting names are inferred", "Check that its settings hold."
    ),
    "unsupported-behaviour": Code(
        "A node's type is not recognised",
        "Choose its behaviour in the editor, or give `--choices`.",
    ),
    "bad-choice": Code("The choices of behaviours are malformed", "Correct them, or choose again."),
    "opaque-behaviour": Code("A Custom Behavior has no script", "Build it from other nodes."),
    "no-network": Code("A behaviour acts as if offline and logged out", "Link its fail output."),
    "not-movable": Code(
        "A behaviour pushes or twists an object that is fixed",
        "Tick Movable, or Enable Rotation, for its type.",
    ),
    "unknown-type-name": Code(
        "A behaviour names a type that is missing or has no object", "Add it to the level."
    ),
    "no-own-material": Code("Alpha or Colors has no material", "Give the object its own."),
    "no-animation": Code(
        "An object has no animation of that name", "Give it, or a child, an Action with the name."
    ),
    "no-such-level": Code(
        "Load Level asked for a level that the game does not have", f"Add the level. {REPLAY}"
    ),
    "stale-save": Code(
        "A Game Save is damaged, or older than the game's last edit", "Save to that slot again."
    ),
    "bad-saves": Code(
        "A file of saved values is malformed, and is left as it is", "Correct it, or delete it."
    ),
    "chain-depth": Code("A chain was too long, and was cut off", f"Break the loop. {REPLAY}"),
    "frame-budget": Code(
        "The rest of a frame's evaluations were dropped", f"Do less in a frame. {REPLAY}"
    ),
    "level-limit": Code(
        "A list, a text or the spawned instances met their limit", f"Make fewer. {REPLAY}"
    ),
}
