"""The names by which the format is known."""

from ...graph import FormatTraits

EXTENSION = "FLOWGRAPH_flowlab"
RESTART = "restart"
"""The event by which a host starts a game again, keeping its Globals."""
CLOSE_ALERT = "closeAlert"
"""The event by which a host clicks the button of the Alert in front. Other games lack it."""
TRAITS = FormatTraits("Flowlab", has_static_types=False, error_flow="error", click_handler="pick")
