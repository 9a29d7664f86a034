"""Reports each kind of repair once."""

from ....diagnostics import Diagnostic, child

KINDS = {
    "empty": "Empty arrays and objects are ignored",
    "type-name": "The types string and int[] are read as custom types",
    "non-finite": "NaN and Infinity written as strings are read as numbers",
    "quoted": "Numbers and booleans in quotes are read without them",
    "operation-name": "Operations with an earlier name are read under today's",
    "variable-set": "variable/set with a single variable is read as a list of one",
    "variable-id": "Variables named by id are given that name",
    "pick-declaration": "Select and hover events are declared in full",
    "physics-sockets": "Physics operations get the sockets and default inputs that they lack",
    "relative-pointer": "Relative pointers are made absolute",
    "trailing-slash": "References lose their trailing slash",
    "int-parameter": "A {parameter} that is given an int is read as [parameter]",
    "index-socket": "Indices of nodes, animations and delays are turned into references",
    "decompose-valid": "isValid of math/matDecompose is computed from the scale",
    "flow-order": "Flows to earlier nodes are followed",
    "stop-propagation": "The stopPropagation configuration is read as event/stopPropagation",
    "log-severity": "A debug/log without a severity has severity 0",
    "log-braces": "Braces in a log message that name no input are read as text",
    "node-extension": "Nodes whose visibility or pickability is written get that extension",
    "node-matrix": "Nodes placed by a matrix are decomposed where rotation or scale is written",
}


class RepairLog:
    """Counts the repairs of each kind, and keeps the place of the first."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._first: dict[str, str] = {}

    def note(self, kind: str, location: str, *path: str | int) -> None:
        if kind in self._counts:
            self._counts[kind] += 1
        else:
            self._counts[kind], self._first[kind] = 1, child(location, *path)

    def diagnostics(self) -> list[Diagnostic]:
        return [
            Diagnostic(
                f"repair-{kind}",
                "warning",
                f"{KINDS[kind]} ({count} place{'s' if count > 1 else ''}).",
                self._first[kind],
            )
            for kind, count in self._counts.items()
        ]
