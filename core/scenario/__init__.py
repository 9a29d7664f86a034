"""Scenarios: a journal as a file that a person can write. See docs/scenarios.md."""

from .playing import SECONDS, FaultMonitor, play_scenario
from .reading import Scenario, open_scenario, read_scenario
from .writing import write_scenario

__all__ = [
    "SECONDS",
    "FaultMonitor",
    "Scenario",
    "open_scenario",
    "play_scenario",
    "read_scenario",
    "write_scenario",
]
