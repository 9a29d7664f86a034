"""KHR_interactivity graphs need nothing beyond what the add-on does for every format."""

from ...core.formats.gltf_format import GltfFormat
from ..compiling.format_adapter import FormatAdapter


class GltfAdapter(FormatAdapter):
    """The adapter for KHR_interactivity, which keeps every default."""

    format = GltfFormat()
