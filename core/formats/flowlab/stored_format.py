"""The format number of a level, or of the user's choices."""

from ...diagnostics import error, misfit
from ...values import as_int
from ..gltf.document import Json


def format_of(stored: Json, newest: int, what: str, code: str, location: str) -> int:
    """Return the `format` of some stored data. Raises FlowgraphError if it cannot be read.

    `what` names the data, with its verb. `code` is that of the error for a malformed number.
    """
    version, at = as_int(stored.get("format")), f"{location}/format"
    if version is None or version < 1:
        raise error(code, misfit("a format number", stored.get("format")), at)
    if version > newest:
        message = f"{what} format {version}, and this Flowgraph reads up to {newest}."
        raise error("stored-format", message, at)
    return version
