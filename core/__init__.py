"""Flowgraph's runtime: loads and plays interactive glTF. It never imports Blender."""

from .asset import Asset
from .debug.breakpoints import AtNode, OnChange, OnErr, OnNaN
from .debug.clicks import explain_click
from .debug.debugger import Debugger
from .diagnostics import Diagnostic, FlowgraphError
from .formats import load
from .runtime.journal import Input
from .runtime.outbox import Call, LogLine, SentEvent, Sound
from .runtime.player import Player, Snapshot
from .runtime.witness import Activation
from .scene.camera import Camera

__all__ = [
    "Activation",
    "Asset",
    "AtNode",
    "Call",
    "Camera",
    "Debugger",
    "Diagnostic",
    "FlowgraphError",
    "Input",
    "LogLine",
    "OnChange",
    "OnErr",
    "OnNaN",
    "Player",
    "SentEvent",
    "Snapshot",
    "Sound",
    "explain_click",
    "load",
]
