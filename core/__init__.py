"""Flowgraph's runtime: loads and plays interactive glTF. It never imports Blender."""

from .asset import Asset
from .diagnostics import Diagnostic, FlowgraphError
from .formats import load
from .runtime.journal import Input
from .runtime.outbox import LogLine, SentEvent
from .runtime.player import Player, Snapshot
from .runtime.witness import Activation
from .scene.camera import Camera

__all__ = [
    "Activation",
    "Asset",
    "Camera",
    "Diagnostic",
    "FlowgraphError",
    "Input",
    "LogLine",
    "Player",
    "SentEvent",
    "Snapshot",
    "load",
]
