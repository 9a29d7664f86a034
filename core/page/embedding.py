"""Finds the buffers and images that a page must hold beside an asset's JSON."""

from ..diagnostics import error, quote
from ..formats.gltf.document import Document, Span, fallback_buffers, objects
from .engine import listed


def detach_files(document: Document) -> list[Span]:
    """Return a document's binary chunk and outside files, and rename each to `file-N` in its JSON.

    N is the position in the list. Raises FlowgraphError for a file that is missing, or that lies
    outside the asset's folder.
    """
    numbers: dict[Span, int] = {}
    # The engine decodes only the older of the two meshopt extensions.
    needs_fallback = "KHR_meshopt_compression" in listed(document.json, "extensionsUsed")
    unused = set() if needs_fallback else fallback_buffers(document.json)
    for key in ("buffers", "images"):
        for index, item in enumerate(objects(document.json, key)):
            uri = item.get("uri")
            if key == "buffers" and index in unused:
                item.pop("uri", None)
                continue
            if uri is None and (key, index) == ("buffers", 0) and document.binary:
                span = document.binary
            elif uri is None or str(uri).startswith("data:"):
                continue
            else:
                span = _outside_file(document, str(uri), f"/{key}/{index}/uri")
            item["uri"] = f"file-{numbers.setdefault(span, len(numbers))}"
    return list(numbers)


def _outside_file(document: Document, uri: str, location: str) -> Span:
    try:
        path = document.locate(uri)
        with path.open("rb"):
            return Span(path, 0, path.stat().st_size)
    except (OSError, ValueError) as why:
        reason = why.strerror if isinstance(why, OSError) else why
        message = f"{quote(uri)} cannot be put into the page: {reason}."
        raise error("unreadable", message, location) from None
