"""The names by which the format is known."""

from ...graph import FormatTraits

EXTENSION = "FLOWGRAPH_flowlab"
RESTART = "restart"
"""The event by which a host starts a level again, keeping its Globals."""
TRAITS = FormatTraits("Flowlab", has_static_types=False, error_flow="error", click_handler="pick")
