"""Finds the sockets of a material by the shape and the labels that the importer gives it."""

from typing import Any

from .fields import Field, NamedItem

FACTOR_INPUTS = {"MATH": 1, "MIX": 7}


class MissingError(LookupError):
    """The material has no such socket."""


class ShaderSockets:
    def __init__(self, material: Any, alpha_mode: str | None) -> None:
        self.material, self.alpha_mode = material, alpha_mode or "OPAQUE"
        self._nodes = list(material.node_tree.nodes) if material.node_tree else []

    def find(self, **wanted: str) -> Any:
        """The first node with these attributes, or None."""
        matching = (
            n for n in self._nodes if all(getattr(n, k, None) == v for k, v in wanted.items())
        )
        return next(matching, None)

    def input(self, node: Any, socket: str | int) -> Field:
        """An input that holds its own value."""
        position = socket if isinstance(socket, int) else node.inputs.find(socket) if node else -1
        if node is None or position < 0 or node.inputs[position].is_linked:
            raise MissingError(socket)
        return self._field(node, f"inputs[{position}]")

    def labelled_value(self, label: str) -> Field | None:
        node = self.find(label=label, type="VALUE")
        return node and self._field(node, "outputs[0]")

    def principled(self, socket: str) -> Field:
        """An input of the main shader, or of the group that holds what only glTF knows."""
        main = self.find(type="BSDF_PRINCIPLED")
        return self.input(
            main if main and socket in main.inputs else self.find(type="GROUP"), socket
        )

    def factor(self, label: str, socket: str) -> Field:
        """The factor that multiplies a texture or, where there is no texture, the input itself."""
        for type_, position in FACTOR_INPUTS.items():
            if node := self.find(label=label, type=type_):
                return self.input(node, position)
        return self.principled(socket)

    def upstream(self, node: Any, socket: str | int, type_: str) -> Any:
        """The nearest node of a type that feeds an input."""
        reached = [link.from_node for link in node.inputs[socket].links] if node else []
        for each in reached:
            if each.type == type_:
                return each
            feeding = (link.from_node for input_ in each.inputs for link in input_.links)
            reached.extend(other for other in feeding if other not in reached)
        raise MissingError(type_)

    def _field(self, node: Any, path: str) -> Field:
        member = NamedItem.of(self.material, "node_tree.nodes", node.name)
        return Field(self.material, "default_value", member, path)
