"""Works a window as a user would, and counts what that takes."""

AREA = "next(a for a in bpy.context.window.screen.areas if a.type == 'NODE_EDITOR')"
SPACE = f"{AREA}.spaces.active"
TREE = f"{SPACE}.edit_tree"


class User:
    """Counts each key, click, drag and typed word as one action."""

    def __init__(self, window):
        self.window, self.actions = window, 0

    def press(self, *keys):
        for key in keys:
            self.actions += 1
            self.window.xdotool("key", key)

    def choose(self, text):
        """Type into a search, and take the first entry that is found."""
        self.actions += 1
        self.window.xdotool("type", text.lower())
        self.window.xdotool("sleep", 0.3)
        self.press("Return")

    def run(self, text):
        self.press("F3")
        self.choose(text)

    def click(self, target):
        self.actions += 1
        self.window.click(target)

    def select(self, *names):
        """Click one object, and Shift-click the others."""
        self.click(names[0])
        self.window.xdotool("keydown", "shift")
        for name in names[1:]:
            self.click(name)
        self.window.xdotool("keyup", "shift")

    def field(self, attribute):
        """Return the pixel of a behaviour's field in the sidebar, found by pointing down it."""
        x, y, width, height = self.window.show_sidebar()
        for level in range(y + height - 340, y, -16):
            self.window.point(place := (x + round(width * 0.47), level))
            path = self.window("""
                sidebar = next(each for each in bpy.context.area.regions if each.type == 'UI')
                with bpy.context.temp_override(region=sidebar): found = bpy.context.property
                found and found[1]
            """)
            if path and path.rpartition(".")[2] == attribute:
                return place
        raise LookupError(attribute)

    def drag(self, start, end):
        self.actions += 1
        self.window.point(start)
        self.window.xdotool("mousedown", 1)
        self.window.point((start[0] + 12, start[1]))
        self.window.point(end)
        self.window.xdotool("mouseup", 1, "sleep", 0.3)

    def add(self, text, place):
        self.window.point(place)
        self.press("shift+a")
        self.choose(text)
        self.click(place)

    def at(self, x, y):
        """The pixel of a place in the tree."""
        return self.window(f"""
            region, scale = {AREA}.regions[-1], bpy.context.preferences.system.ui_scale
            x, y = region.view2d.view_to_region({x} * scale, {y} * scale, clip=False)
            region.x + x, region.y + y
        """)

    def socket(self, node, side, position):
        socket = f"{TREE}.nodes[{node!r}].{side}[{position}]"
        return self.at(*self.window(f"addon('library.placing').place_of({socket})"))

    def links(self):
        return sorted(self.window(f"[[e.from_node.name, e.to_node.name] for e in {TREE}.links]"))
