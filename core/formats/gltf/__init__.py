"""glTF with KHR_interactivity."""

from .document import Document, open_document, parse_document
from .reader import read

__all__ = ["Document", "open_document", "parse_document", "read"]
