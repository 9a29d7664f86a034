"""A graph as indented text with names, which does not depend on any order or index in its file."""

from .labels import SceneLabels, member_labels
from .listing import Listing
from .statements import Statements

__all__ = ["Listing", "SceneLabels", "Statements", "member_labels"]
