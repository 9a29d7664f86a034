"""The names by which the format is known."""

from ...graph import FormatTraits

EXTENSION = "BABYLON_flow_graph"
TRAITS = FormatTraits(
    "Babylon.js", has_static_types=False, error_flow="error", click_handler="pick"
)
