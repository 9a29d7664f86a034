"""The one interface of a file format. Code outside a format's package knows it only by this.

The scene is always glTF. Graphs of any format are kept in a glTF document under an extension's
name, so whatever stores, checks or plays a document does the same for all formats.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType

from ..asset import Asset
from ..diagnostics import Code
from ..graph import FormatTraits
from .gltf.document import Document


class Format(ABC):
    """Recognises, embeds and reads the graphs of one file format."""

    traits: FormatTraits
    extension: str
    """The glTF extension under which a document holds the format's graphs."""
    file_pattern: bytes
    """A regular expression that is found in the text of each of the format's JSON files."""
    operation_family: str = ""
    """What the names of the format's own operations begin with, before the slash."""
    codes: Mapping[str, Code] = MappingProxyType({})
    """The diagnostic codes that only the format's graphs get."""
    needs_bounds: bool = False
    """Whether the format's graphs ask for the box around a mesh."""

    @abstractmethod
    def recognises(self, file: Document) -> bool:
        """Whether a JSON file holds graphs of this format, without a scene."""

    @abstractmethod
    def embed(self, file: Document, scene: Document | None) -> Document:
        """Put a recognised file's graphs into a scene or, without one, among stand-ins."""

    def add_choices(self, document: Document, path: str) -> None:  # noqa: B027
        """Put a file's choices for unrecognised nodes into a document, if the format takes any."""

    @abstractmethod
    def read(self, document: Document, strict: bool) -> Asset:
        """Read a document's graphs of this format, and the scene as they see it."""
