"""Why a graph cannot be attached, and which option of an optimiser avoids that."""

from collections.abc import Iterable
from enum import Enum

from ..diagnostics import Diagnostic, FlowgraphError

MOST_SAID = 10


class Remedy(Enum):
    """The options that keep one kind of thing."""

    NODES = (
        "To keep nodes, give gltfpack -kn without -mm or -mi, and glTF-Transform's optimize "
        "--flatten false --join false --instance false."
    )
    NAME = "Give it a name, and do not rename it. " + NODES
    MATERIALS = (
        "To keep materials, name them and give gltfpack -km, and give glTF-Transform's optimize "
        "--palette false --join false --prune-solid-textures false."
    )
    TEXTURE_TRANSFORMS = "To keep texture transforms, give gltfpack -vtf."
    STRUCTURE = (
        "To keep meshes on their nodes, give gltfpack -kn -km -noq, and glTF-Transform's optimize "
        "--compress false --flatten false --join false --instance false --prune false."
    )
    NONE = "No option of gltfpack or glTF-Transform keeps that."


def refusal(what: str, remedy: Remedy, location: str = "") -> Diagnostic:
    """Return the error for something that the target has lost. `location` is in the source."""
    return Diagnostic("not-attached", "error", f"{what} {remedy.value}", location)


def refuse(faults: Iterable[Diagnostic]) -> None:
    """Raise FlowgraphError with the first few of some refusals, if there are any."""
    found = list(dict.fromkeys(faults))
    if len(found) > MOST_SAID:
        more = Diagnostic(
            "not-attached", "error", f"There are {len(found) - MOST_SAID:,} more of these."
        )
        found[MOST_SAID:] = [more]
    if found:
        raise FlowgraphError(*found)
