"""Notes where the source's node flags take the place of the target's."""

from ..formats.gltf.document import dig
from ..formats.gltf.exporting.matches import MISSING
from ..formats.gltf.properties import FLAGS
from ..scene.model import NODES
from .binding import NameBinding


def changed_flags(binding: NameBinding) -> list[str]:
    """Return words for each flag that has another value in the target than in the source.

    Call it before the source's flags are written. A flag that a node lacks is on.
    """
    source, found = binding.source, []
    for index, own in enumerate(source.nodes):
        if (node := binding.nodes[index]) == MISSING:
            continue
        places = {node, *binding.scene.contents.get(index, ())}
        for flag, extension in FLAGS.items():
            path = f"extensions/{extension}/{flag}"
            is_on = dig(own, path) is not False
            others = (binding.target.root["nodes"][each] for each in places)
            if is_on != all(dig(each, path) is not False for each in others):
                found.append(f"{source.label(NODES, index)} is {'' if is_on else 'not '}{flag}")
    return found
