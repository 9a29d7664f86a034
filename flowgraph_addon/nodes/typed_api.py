"""Parts of Blender's API that its type stubs describe too loosely or too narrowly."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias, TypeVar, cast

from bpy.types import Context, Object, UILayout

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems, OperatorReturnItems

Icon: TypeAlias = "IconItems"
Status: TypeAlias = "set[OperatorReturnItems]"
_Member = TypeVar("_Member")


def given(member: _Member | None) -> _Member:
    """Return a member that the stubs allow to be None, where Blender always has one."""
    assert member is not None
    return member


def floats(array: object) -> tuple[float, ...]:
    """Return the components of one of Blender's arrays."""
    return tuple(cast(Iterable[float], array))


def active_object(context: Context) -> Object | None:
    """Return the active object, which the context lacks in some editors."""
    return given(context.view_layer).objects.active


def selected_objects(context: Context) -> list[Object]:
    return list(given(context.view_layer).objects.selected)


def button(
    layout: UILayout,
    operator: str,
    text: str | None = None,
    icon: Icon = "NONE",
    *,
    depress: bool = False,
    emboss: bool = True,
    weight: float = 0,
    **properties: object,
) -> None:
    """Draw an operator with some properties. Its text may be a name, so is not translated."""
    made = layout.operator(
        operator,
        text=text,
        icon=icon,
        translate=False,
        depress=depress,
        emboss=emboss,
        search_weight=weight,
    )
    for name, value in properties.items():
        setattr(made, name, value)
