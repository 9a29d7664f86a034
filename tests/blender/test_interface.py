"""What the panels offer: tooltips, names for places, and the choice of Flowlab's rate."""

from importlib import import_module

import bpy
import pytest
from blenders import PROJECT
from support import inside
from support.authoring import cube, ops
from support.inside import EXTENSION, module

addon = import_module(f"{EXTENSION}.flowgraph_addon")


def classes(*kinds):
    nodes = module("nodes.node_classes").DefinedNode.__subclasses__()
    every = (*addon.CLASSES, *(each for each in nodes if each.is_registered))
    found = [each for each in every if issubclass(each, kinds)]
    assert found
    return found


def rna_of(cls):
    if issubclass(cls, bpy.types.Operator):
        return getattr(ops, cls.bl_idname.partition(".")[2]).get_rna_type()
    return cls.bl_rna


def shown_properties():
    """A property is given a label in order to be shown. The others are bookkeeping."""
    kinds = (bpy.types.Operator, bpy.types.PropertyGroup, bpy.types.Node, bpy.types.NodeSocket)
    owned = [(cls, each) for cls in classes(*kinds) for each in rna_of(cls).properties]
    owned += [(cls, cls.bl_rna.properties[name]) for cls, name, _ in addon._properties()]
    return {
        f"{cls.__name__}.{each.identifier}": each
        for cls, each in owned
        if each.is_runtime
        and not each.is_hidden
        and each.identifier != "name"
        and (each.name != each.identifier or each.type == "ENUM")
    }


def test_every_operator_menu_and_node_has_a_tooltip():
    assert [c for c in classes(bpy.types.Operator) if not rna_of(c).description] == []
    others = classes(bpy.types.Menu, bpy.types.Node)
    assert [c for c in others if not (vars(c).get("bl_description") or c.__doc__)] == []


def test_every_property_that_is_shown_has_a_tooltip():
    shown = shown_properties()
    assert {
        "Object.flowgraph_type",
        "PlayOperator.record",
        "FlowgraphSocket_int.integer",
    } <= shown.keys()
    assert [name for name, each in shown.items() if not each.description] == []


def test_every_choice_has_a_tooltip():
    enums = {name: each for name, each in shown_properties().items() if each.type == "ENUM"}
    items = [(n, i.name, i.description) for n, each in enums.items() for i in each.enum_items]
    navigation = module("editor.navigation")
    computed = {
        "ChooseAsset.asset": navigation.ChooseAsset._items,
        "ChooseUse.use": navigation.ChooseUse._items,
    }
    choice, own = module("formats.flowlab.choice_properties"), bpy.context.scene.flowgraph_choice
    computed |= {
        "FlowlabChoice.behaviour": lambda *_: [each for each in choice._behaviours(own) if each[0]],
        "FlowlabSetting.key": lambda *_: choice._key_items(own.setting_0),
        "FlowlabSetting.option": lambda *_: choice._options(own.setting_0),
    }
    assert {name for name, each in enums.items() if not each.enum_items} == computed.keys()
    items += [(n, *item[1:3]) for n, each in computed.items() for item in each(None, bpy.context)]
    assert [item for item in items if not item[2]] == []


def test_diagnostics_name_what_is_not_bound():
    panels = module("ui.panels")
    ops.attach_graph(filepath=str(PROJECT / "examples" / "walker.babylon.json"))
    inside.step()
    source = module("compiling.program").ProgramSource(inside.stored().id_data)
    (found,) = panels.SceneFindings(bpy.context.scene).diagnostics(source)
    program = module("compiling.program").build_program(source, bpy.context.scene)
    assert panels._locate(program, found.location) == (None, "Concerns: Cube.")


@pytest.mark.parametrize("rate", [60, 30])
def test_flowlabs_rate_sets_the_length_of_a_step(rate):
    cube("Hero")
    ops.open_flowlab(filepath=str(PROJECT / "examples" / "walker.flowlab.json"))
    settings = bpy.context.scene.flowgraph
    assert settings.flowlab_rate == "60"
    settings.rate = 24
    assert settings.flowlab_rate == ""
    settings.flowlab_rate = str(rate)
    assert (settings.rate, settings.flowlab_rate) == (rate, str(rate))
    inside.step()
    before = module("playback.current_session").state.session.time
    inside.step(rate)
    assert module("playback.current_session").state.session.time - before == pytest.approx(1)
