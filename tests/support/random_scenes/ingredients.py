"""Draws objects, with their parents, constraints, materials and Actions."""

import bpy
from mathutils import Euler, Matrix, Vector
from support.fidelity import building, modifiers
from support.fidelity.building import assign, keyframes

MODES = ("XYZ", "XYZ", "ZXY", "YZX", "QUATERNION", "AXIS_ANGLE")
CONSTRAINTS = ("CHILD_OF", "COPY_LOCATION", "COPY_ROTATION", "DAMPED_TRACK", "LIMIT_LOCATION")
MODIFIERS = ("MIRROR", "ARRAY", "SOLIDIFY", "BEVEL")
EARLY, LATE = (1, 25), (31, 49)
"""The frames of Actions. A late one holds its first pose while an early one runs."""


def is_uniform(matrix):
    """Whether a matrix keeps angles."""
    lengths = [each.length for each in matrix.to_3x3().col]
    return max(lengths) - min(lengths) < 1e-4 and not has_shear(matrix)


def has_shear(matrix):
    x, y, z = (each.normalized() for each in matrix.to_3x3().col)
    return max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) > 1e-4


def parent_in_place(child, parent):
    """Parent as Ctrl-P does, with an inverse."""
    bpy.context.view_layer.update()
    assign(child, parent=parent, parent_type="OBJECT")
    child.matrix_parent_inverse = parent.matrix_world.inverted()


class Ingredients:
    """Adds random objects to the open scene. `notes` says what was drawn."""

    def __init__(self, random, notes):
        self.random, self.notes = random, notes
        self.objects, self.materials, self.frames = [], [], EARLY
        self.is_portable = False
        """Whether to draw only what a file can do as the timeline shows it."""

    def chance(self, share):
        return self.random.random() < share

    def vector(self, size):
        return Vector([self.random.uniform(-size, size) for _ in "xyz"])

    def material(self):
        if self.materials and self.chance(0.4):
            return self.random.choice(self.materials)
        colour = (*(self.random.random() for _ in "rgb"), 1)
        self.materials.append(building.paint(self.random.choice(building.SHADINGS), colour))
        return self.materials[-1]

    def rotation(self, holder):
        """Return the attribute for a rotation mode, and a value for it."""
        turn = Euler(self.vector(1.4))
        quaternion = turn.to_quaternion()
        return {
            "QUATERNION": ("rotation_quaternion", quaternion),
            "AXIS_ANGLE": ("rotation_axis_angle", (quaternion.angle, *quaternion.axis)),
        }.get(holder.rotation_mode, ("rotation_euler", turn[:]))

    def place(self, made, is_even=False):
        assign(made, location=self.vector(5), rotation_mode=self.random.choice(MODES))
        if self.chance(0.7):
            setattr(made, *self.rotation(made))
        if self.chance(0.4):
            made.scale = [self.random.uniform(0.6, 1.5)] * 3
        elif not is_even and self.chance(0.4):
            made.scale = Vector((1, 1, 1)) + self.vector(0.5)
        if self.chance(0.12):
            made.scale[self.random.randrange(3)] *= -1
        if self.chance(0.15):
            turn = Euler(self.vector(1))
            assign(made, delta_location=self.vector(1), delta_scale=[1.25] * 3)
            assign(made, delta_rotation_euler=turn, delta_rotation_quaternion=turn.to_quaternion())
            self.notes.append(f"{made.name} has deltas")
        return made

    def animate(self, made):
        for attribute, end in self.random.sample(
            [
                ("location", made.location + self.vector(2)),
                self.rotation(made),
                ("scale", made.scale * 1.4),
                ("delta_location", self.vector(2)),
            ],
            self.random.randint(1, 2),
        ):
            keyframes(made, attribute, end, self.frames)
            self.notes.append(f"{made.name} has keys on {attribute}")
        if self.chance(0.15):
            building.push_down(made)
            self.notes.append("in an NLA strip")

    def add(self, kind=None, is_animated=None):
        """Add an object of some kind, and perhaps make it depend on an earlier one."""
        kinds = ["mesh"] * 3 + ["morph", "rig", "twin", "text", "pipe", "empty"]
        kinds += ["modified", "scattered", "lamp", "path"]
        kind = kind or self.random.choice(kinds)
        is_animated = self.chance(0.45) if is_animated is None else is_animated
        earlier, name = list(self.objects), f"{kind.title()} {len(self.objects)}"
        made = getattr(self, f"_{kind}")(name, is_animated)
        self.objects.append(self.place(made, is_even=kind == "rig"))
        if earlier and self.chance(0.6):
            self.attach(made, self.random.choice(earlier))
        if earlier and kind in ("mesh", "modified") and not self.is_portable and self.chance(0.25):
            modify, source = self.random.choice(modifiers.MODIFIERS), self.random.choice(earlier)
            if source.type == "MESH" and not source.modifiers:
                modify(made, source)
                self.notes.append(f"{name} reads {source.name} by {modify.__name__}")
        is_keyed = is_animated and (kind not in ("morph", "rig") or self.chance(0.3))
        if is_keyed:
            self.animate(made)
        return made

    def attach(self, made, leader):
        bpy.context.view_layer.update()
        ways = ["parent", "driver"] if made.type != "ARMATURE" else ["driver"]
        if is_uniform(leader.matrix_world):
            ways += ["parent", "inverse", "inverse", "constraint", "constraint"]
            ways += ["bone"] * 5 if leader.type == "ARMATURE" else []
        way = self.random.choice(ways)
        if way == "parent":
            made.parent = leader
        elif way == "inverse":
            parent_in_place(made, leader)
        elif way == "bone":
            bone = self.random.choice(leader.data.bones).name
            assign(made, parent=leader, parent_type="BONE", parent_bone=bone)
        elif way == "driver":
            building.drive(made, leader)
        elif (way := self.random.choice(CONSTRAINTS)) == "LIMIT_LOCATION":
            assign(made.constraints.new(way), use_max_z=True, max_z=made.location.z + 0.3)
        else:
            constraint = assign(made.constraints.new(way), target=leader)
            if way == "COPY_LOCATION":
                constraint.use_offset = True
            elif way == "CHILD_OF":
                assign(constraint, set_inverse_pending=False, inverse_matrix=Matrix())
        self.notes.append(f"{made.name} follows {leader.name} by {way}")

    def _mesh(self, name, _):
        made = building.pyramid(name, self.material() if self.chance(0.85) else None)
        if made.material_slots and self.chance(0.25):
            made.data.materials.append(self.material())
            made.data.polygons[2].material_index = 1
        return made

    def _morph(self, name, is_animated):
        made = building.pyramid(name, self.material())
        smile, frown = building.add_shape_keys(made)
        assign(frown, value=self.random.choice([0, 0.6]), mute=self.chance(0.2))
        if is_animated:
            keyframes(smile, "value", 1.0, self.frames)
        elif self.chance(0.3):
            smile.driver_add("value").driver.expression = "0.25"
            self.notes.append(f"{name} has a driven shape key")
        return made

    def _twin(self, name, _):
        """Return a linked duplicate."""
        meshes = [each.data for each in self.objects if each.type == "MESH"]
        if not meshes:
            return self._mesh(name, False)
        made = building.new_object(name, self.random.choice(meshes))
        self.notes.append(f"{name} shares {made.data.name}")
        return made

    def _rig(self, name, is_animated):
        armature, skin = building.rig(name, self.material())
        bones, style = armature.pose.bones, self.random.choice(["FK", "IK", "inherit", "stretch"])
        bones["Knee"].rotation_mode = self.random.choice(MODES)
        if self.chance(0.4):
            setattr(bones["Hip"], *self.rotation(bones["Hip"]))
        elif style == "FK" and not self.is_portable:
            skin.modifiers[0].use_deform_preserve_volume = self.chance(0.5)
            skin.modifiers.new("Later", self.random.choice(MODIFIERS))
        if style == "IK":
            building.reach_for_goal(armature)
        elif style == "inherit":
            assign(armature.data.bones["Foot"], use_inherit_rotation=False, inherit_scale="NONE")
        elif style == "stretch":
            stretch = bones["Knee"].constraints.new("STRETCH_TO")
            length = (bones["Goal"].head - bones["Knee"].head).length
            assign(stretch, target=armature, subtarget="Goal", rest_length=length)
            armature.data.bones["Foot"].inherit_scale = self.random.choice(["NONE", "ALIGNED"])
        if is_animated and style in ("IK", "stretch"):
            keyframes(bones["Goal"], "location", self.vector(0.6), self.frames)
        elif is_animated:
            keyframes(bones["Knee"], *self.rotation(bones["Knee"]), self.frames)
        self.notes.append(f"{name} is {style}")
        return armature

    def _text(self, name, _):
        return assign(building.text(name), active_material=self.material())

    def _pipe(self, name, _):
        return assign(building.pipe(name), active_material=self.material())

    def _modified(self, name, _):
        made = building.pyramid(name, self.material())
        for kind in self.random.sample(MODIFIERS, self.random.randint(1, 2)):
            made.modifiers.new(kind, kind)
        return made

    def _scattered(self, name, _):
        return building.scatter(building.pyramid(name, self.material()))

    def _lamp(self, name, _):
        lights = [each.data for each in self.objects if each.type == "LIGHT"]
        if lights and self.chance(0.5):
            return building.new_object(name, self.random.choice(lights))
        return building.lamp(name, self.random.choice(["SPOT", "POINT"]))

    def _path(self, name, _):
        """Return a curve without a surface."""
        made = building.pipe(name)
        made.data.bevel_depth = 0
        return made

    def _empty(self, name, _):
        return building.new_object(name)

    def instances(self, collection):
        """Instance a collection once or twice, perhaps by way of another one."""
        if not collection.library and self.chance(0.5):
            collection.instance_offset = self.vector(2)
        if self.chance(0.3):
            collection = building.gather("Outer", [self.place(building.instance(collection))])
            collection.instance_offset = self.vector(2)
            self.notes.append("instances are nested")
        for _ in range(self.random.randint(1, 2)):
            self.objects.append(self.place(building.instance(collection)))

    def bystanders(self):
        """Add a parent and an animated child that no behaviour concerns. Return their names."""
        post = self.place(building.pyramid("Bystander Post", self.material()), is_even=True)
        flag = self.place(building.pyramid("Bystander Flag", self.material()))
        parent_in_place(flag, post)
        self.animate(flag)
        return [post.name, flag.name]
