"""The file formats. Each has one package, and one `Format` that `loading` lists."""

from .loading import FORMATS, GRAPH_FILE, formats_in, load, open_asset, read

__all__ = ["FORMATS", "GRAPH_FILE", "formats_in", "load", "open_asset", "read"]
