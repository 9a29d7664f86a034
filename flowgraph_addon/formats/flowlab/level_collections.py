"""The collections that are a game's levels, and those that hold its templates."""

from collections.abc import Iterator

from bpy.types import Collection, LayerCollection, Object, Scene

from ....core.formats.flowlab.physics_settings import LevelSettings, stored_key
from ....core.formats.gltf.document import Json
from ...bindings.authored_values import Override
from ...bindings.fields import Field, NamedItem
from ...compiling.scene_mapper import SceneMapper
from ...nodes.typed_api import given
from ...scene_map.blocks import TEMPORARY
from ..scene_metadata import join_objects

ROLE_PROPERTY, PHYSICS_PROPERTY = "flowgraph_role", "flowgraph_level"
LEVEL, TEMPLATES = "LEVEL", "TEMPLATES"
ROLES = [
    ("NONE", "None", "Its objects are in every level, unless a collection above it is a level"),
    (LEVEL, "Level", "It is a level. Levels count from the top of the Outliner"),
    (TEMPLATES, "Templates", "Its objects are in no level, and are only spawned or attached"),
]


def with_role(scene: Scene, *roles: str) -> list[Collection]:
    """Return a scene's collections that have one of some roles, in the Outliner's order."""
    found = dict.fromkeys(given(scene.collection).children_recursive)
    return [each for each in found if getattr(each, ROLE_PROPERTY) in roles]


def objects_of(collection: Collection) -> list[Object]:
    """Return a collection's objects, with those of the collections in it that have no role."""
    plain = (each for each in collection.children if getattr(each, ROLE_PROPERTY) == "NONE")
    own = (each for each in collection.objects if not each.get(TEMPORARY))
    return [*own, *(block for each in plain for block in objects_of(each))]


def describe_levels(mapper: SceneMapper, game: Json) -> None:
    """Give the objects of the levels and the templates a node, and list those in a game's JSON."""

    def nodes(collection: Collection) -> list[int]:
        return sorted(join_objects(mapper, objects_of(collection)).values())

    scene = mapper.scopes.scene
    game["levels"] = [
        {"name": each.name, "nodes": nodes(each), "physics": _own_physics(each)}
        for each in with_role(scene, LEVEL)
    ]
    game["templates"] = [node for each in with_role(scene, TEMPLATES) for node in nodes(each)]
    for entry in game["types"]:
        if own := sorted({*game["templates"]}.intersection(entry["nodes"])):
            entry["template"] = own[0]


def fingerprint(scene: Scene) -> list[object]:
    """Return what changes with the objects and settings of the levels and the templates."""
    return [
        (
            getattr(each, ROLE_PROPERTY),
            _own_physics(each),
            {o.session_uid for o in objects_of(each)},
        )
        for each in with_role(scene, LEVEL, TEMPLATES)
    ]


def revealing(scene: Scene) -> Iterator[Override]:
    """Yield what has to change for the levels and templates to be evaluated, and to be seen."""
    wanted = set(with_role(scene, LEVEL, TEMPLATES))

    def below(layer: LayerCollection, path: str) -> Iterator[Override]:
        for position, each in enumerate(layer.children):
            collection = given(each.collection)
            if not wanted.isdisjoint([collection, *collection.children_recursive]):
                member = NamedItem.of(scene, f"{path}.children", each.name)  # It may be renamed.
                fields = [Field(scene, name, member) for name in ("exclude", "hide_viewport")]
                fields.append(Field(scene, "hide_viewport", member, "collection"))
                yield from ((field, False) for field in fields if field.get())
                yield from below(each, f"{path}.children[{position}]")

    for place, layer in enumerate(scene.view_layers) if wanted else ():
        yield from below(given(layer.layer_collection), f"view_layers[{place}].layer_collection")


def _own_physics(collection: Collection) -> Json:
    """Return the settings that a level has in place of the game's."""
    own = getattr(collection, PHYSICS_PROPERTY)
    fields = LevelSettings._fields if own.use_own else ()
    return {stored_key(each): getattr(own, each) for each in fields}
