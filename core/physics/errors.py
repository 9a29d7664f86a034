"""The failure that ends a simulation."""

from ..diagnostics import Diagnostic


class PhysicsError(Exception):
    """The simulation cannot go on, and so the graph has to stop."""

    def __init__(self, code: str, what: str) -> None:
        self.diagnostic = Diagnostic(code, "error", f"Stopped: {what}.")
