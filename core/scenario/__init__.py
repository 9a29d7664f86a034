"""Scenarios: a journal as a file that a person can write. See docs/scenarios.md."""

from .performing import SECONDS, Monitor, perform
from .reading import Scenario, open_scenario, read_scenario
from .writing import write_scenario

__all__ = [
    "SECONDS",
    "Monitor",
    "Scenario",
    "open_scenario",
    "perform",
    "read_scenario",
    "write_scenario",
]
