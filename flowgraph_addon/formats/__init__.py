"""One adapter for each file format. No other part of the add-on knows one format from another."""

from . import babylon, gltf  # noqa: F401 (defines their adapters)
from .flowlab import adapter  # noqa: F401
from .flowlab.overlay import register
from .flowlab.panel import CLASSES, properties

__all__ = ["CLASSES", "properties", "register"]
