"""Flowgraph's runtime: loads and plays interactive glTF. It never imports Blender."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import *  # noqa: F403
    from .api import __all__ as __all__
else:

    def __getattr__(name: str) -> object:
        """Import the public names on first use, so that a command loads only what it needs."""
        if name.isidentifier() and not find_spec(f"{__name__}.{name}"):
            api = import_module(".api", __name__)
            globals().update({each: getattr(api, each) for each in ("__all__", *api.__all__)})
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
