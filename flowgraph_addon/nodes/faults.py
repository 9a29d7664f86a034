"""Says what is wrong with a node, for showing on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bpy.types import Node

from ...core.authoring.compiler import check_tree
from .. import file_state
from .field_drawing import lost_target
from .fields import ValueFields
from .node_data import GroupData, OperationNode, property_name
from .reading import edit_count, read_tree
from .sockets import own_sockets
from .tree_data import EVENT, VARIABLE, TreeData, declared_around, recursion_refusal


@dataclass
class CheckedTrees:
    edit_count: int = -1
    faults: dict[int, Mapping[str, str]] = field(default_factory=dict)
    """By the tree's session_uid, and then by the node's name."""


_checked = file_state.part(CheckedTrees)


def faults_in(tree: TreeData) -> Mapping[str, str]:
    """Return the faults of a tree that need no scene, by node name."""
    if _checked.edit_count != edit_count():
        _checked.edit_count, _checked.faults = edit_count(), {}
    if tree.session_uid not in _checked.faults:
        # A group may name what the trees around it declare.
        variables, events = (
            [each.as_plain() for each in declared_around(tree, kind).values()]
            for kind in (VARIABLE, EVENT)
        )
        plain = replace(read_tree(tree), variables=variables, events=events)  # type: ignore[arg-type]
        _checked.faults[tree.session_uid] = check_tree(plain)
    return _checked.faults[tree.session_uid]


def fault_of(node: Node) -> str:
    """Return a sentence about what is wrong with a node, or an empty string."""
    tree = node.id_data
    if node.mute or not isinstance(tree, TreeData):
        return ""
    if tree.is_newer:
        return "A newer Flowgraph saved this tree"
    if isinstance(node, GroupData):
        # Remapping a tree's users can make a circle that no callback hears of.
        group = node.node_tree
        if why := recursion_refusal(group, tree) if isinstance(group, TreeData) else node.refusal:
            return why
    fields: list[ValueFields] = [each for each in own_sockets(node.inputs) if not each.is_linked]
    if isinstance(node, OperationNode):
        settings = node.definition.settings.items()
        fields += [getattr(node, property_name(key)) for key, s in settings if s.default is None]
    if lost := next(filter(None, map(lost_target, fields)), ""):
        return f"{lost} has been deleted. Choose another"
    for each in fields:
        bones = getattr(getattr(each.block, "data", None), "bones", None)
        if each.block and bones is not None and each.bone and each.bone not in bones:
            return f"{each.block.name} has no bone {each.bone}. Choose another"
    return faults_in(tree).get(node.name, "")
