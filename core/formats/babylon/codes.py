"""The diagnostic codes that only Babylon.js graphs get."""

from ...diagnostics import FIX_GRAPH, REPLAY, Code

CODES = {
    "unsupported-block": Code("A block cannot run here", "Remove it, or replace it."),
    "bad-block": Code("A block or one of its links is malformed", FIX_GRAPH),
    "unknown-object": Code("The scene has no object with a name", "Check the name, or the scene."),
    "unknown-property": Code("A property path is not among those offered", "Use a listed one."),
    "data-cycle": Code(
        "The values of some blocks form a loop", "Remove a link, or use a variable."
    ),
    "scene-snippet": Code(
        "The file names a scene on Babylon's snippet server", "Export that as glTF, and use it."
    ),
    "silent-sound": Code("A sound cannot be read", "Embed it, or keep it beside the graph."),
    "cut-short": Code(
        "A loop or an event met Babylon's own limit", f"Do less in a frame. {REPLAY}"
    ),
}
