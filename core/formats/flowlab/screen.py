"""What a game shows besides its objects: the camera's view, and the labels, bars and alerts.

Lengths are in pixels, with y downwards.
"""

from math import radians
from typing import NamedTuple

from ...runtime.state import State
from .instances import Instances
from .outlines import Point, rotated
from .poses import CELL

Rgb = tuple[float, float, float]
CAMERA, WIDGETS, ANCHORS = "flowlab/camera", "flowlab/widgets", "flowlab/anchors"


class GameCamera(NamedTuple):
    """The part of the level that the screen shows."""

    screen: Point
    is_used: bool
    """Whether the game has a Camera. Without one, the host keeps its own view."""
    corner: Point = (0.0, 0.0)
    """The top left corner at a zoom of 100, without the offset."""
    offset: Point = (0.0, 0.0)
    zoom: float = 100.0
    angle: float = 0.0
    """In degrees clockwise."""

    def place(self, axis: int) -> float:
        """Return the top left corner along one axis, with the offset."""
        return self.corner[axis] + self.offset[axis]

    @property
    def centre(self) -> Point:
        """The middle of the view, in glTF's units and axes."""
        x, y = ((self.place(axis) + self.screen[axis] / 2) / CELL for axis in (0, 1))
        return x, -y

    @property
    def size(self) -> Point:
        """The width and the height of the view, in glTF's units."""
        width, height = (each / CELL * 100 / self.zoom for each in self.screen)
        return width, height

    def sees(self, corners: list[Point]) -> bool:
        """Return whether a shape, in glTF's units, may be in view: it is not beyond one side."""
        (x, y), turn = self.centre, radians(self.angle)
        along = zip(*(rotated(each[0] - x, each[1] - y, turn) for each in corners), strict=True)
        return all(
            min(each) <= length / 2 and max(each) >= -length / 2
            for each, length in zip(along, self.size, strict=True)
        )


class LabelWidget(NamedTuple):
    """A text. Its place is the top of its left end, middle or right end, by its alignment."""

    text: str
    x: float
    y: float
    size: float
    alpha: float
    colour: Rgb
    weight: float
    outline: float
    outline_colour: Rgb
    alignment: str
    max_width: float
    is_attached: bool
    """Whether its place is from its object, and not from the screen's top left corner."""


class BarWidget(NamedTuple):
    """A progress bar, placed by its top left corner."""

    fraction: float
    x: float
    y: float
    width: float
    height: float
    colour: Rgb
    frame_colour: Rgb


class AlertWidget(NamedTuple):
    """A dialog with one button, in the middle of the screen."""

    title: str
    message: str
    button: str


class LabelAnchor(NamedTuple):
    """The pose of an object that has a label attached."""

    position: Point
    """In glTF's units and axes."""
    angle: float
    pixel: float
    """The length of one of the label's pixels, in glTF's units."""
    alpha: float = 1.0


Widget = LabelWidget | BarWidget | AlertWidget


class ScreenState:
    """Keeps the camera, and each instance's widgets, in a run's state."""

    def __init__(self, state: State, instances: Instances) -> None:
        self._instances = instances
        self.camera_table: dict[None, GameCamera] = state.table(CAMERA)
        self._widgets: dict[int, tuple[tuple[int, Widget], ...]] = state.table(WIDGETS)
        """By instance: the index of each node that shows something, and what it shows."""
        self._anchors: dict[int, LabelAnchor] = state.table(ANCHORS)
        instances.tables[None] += [self._widgets, self._anchors]
        self.has_camera = False
        """Whether a Camera has been linked."""

    @property
    def camera(self) -> GameCamera:
        return self.camera_table[None]

    @camera.setter
    def camera(self, camera: GameCamera) -> None:
        self.camera_table[None] = camera

    def reset_camera(self) -> None:
        width, height = self._instances.level.levels.screen
        self.camera = GameCamera((width * CELL, height * CELL), self.has_camera)

    def widget(self, instance: int, node: int) -> Widget | None:
        return dict(self._widgets.get(instance, ())).get(node)

    def show(self, instance: int, node: int, widget: Widget | None) -> None:
        """Set what a node of an instance shows, if anything."""
        own = {**dict(self._widgets.get(instance, ())), node: widget}
        self._widgets[instance] = tuple((key, each) for key, each in own.items() if each)
        if isinstance(widget, LabelWidget) and widget.is_attached:
            self._anchor(instance)

    def front_alert(self) -> tuple[int, int] | None:
        """Return the instance and the node of the alert that is in front."""
        shown = ((i, node, each) for i, own in self._widgets.items() for node, each in own)
        alerts = [(i, node) for i, node, each in shown if isinstance(each, AlertWidget)]
        return alerts[-1] if alerts else None

    def close_frame(self) -> None:
        """Have attached labels follow their objects."""
        for instance in self._anchors:
            self._anchor(instance)

    def _anchor(self, instance: int) -> None:
        found, (x, y) = self._instances, self._instances.position(instance)
        self._anchors[instance] = LabelAnchor(
            (x / CELL, -y / CELL), found.angle(instance), abs(found.size(instance, 1)) / CELL
        )
