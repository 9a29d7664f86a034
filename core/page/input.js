// Turns the mouse, fingers and keys into moves of the view, and into clicks and hovers.

/** How many pixels a press may move and still be a click. */
const CLICK_PIXELS = { mouse: 4, pen: 8, touch: 10 };
/** The share of the time that finding the hover may take, which matters with large meshes. */
const HOVER_SHARE = 0.25;
const KEY_MOVES = {
  ArrowLeft: (view) => view.turn(-0.15, 0),
  ArrowRight: (view) => view.turn(0.15, 0),
  ArrowUp: (view) => view.turn(0, -0.15),
  ArrowDown: (view) => view.turn(0, 0.15),
  "+": (view) => view.zoom(0.85),
  "=": (view) => view.zoom(0.85),
  "-": (view) => view.zoom(1 / 0.85),
  Home: (view) => view.reset(),
};

const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });
const pixelsBetween = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

class Input {
  constructor(canvas, view, picker) {
    Object.assign(this, { canvas, view, picker });
    /** For each pointer that is down, where it was when it last moved the view. */
    this.pressed = new Map();
    this.isDragging = false;
    /** Where the pointer hovers, or null. A finger hovers while it is down. */
    this.point = null;
    this.nextHover = 0;
    const listeners = {
      pointerdown: this.press,
      pointermove: this.move,
      pointerup: this.release,
      pointercancel: this.release,
      pointerleave: () => this.hoverAt(null),
      wheel: this.scroll,
      keydown: this.key,
      contextmenu: (event) => event.preventDefault(),
    };
    for (const [type, listener] of Object.entries(listeners)) {
      canvas.addEventListener(type, listener.bind(this), { passive: false });
    }
  }

  press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.pressed.set(event.pointerId, pointOf(event));
    this.isDragging = this.pressed.size > 1;
    this.hoverAt(pointOf(event));
  }

  move(event) {
    const [from, to] = [this.pressed.get(event.pointerId), pointOf(event)];
    this.point = to;
    if (from) this.isDragging ||= pixelsBetween(from, to) > (CLICK_PIXELS[event.pointerType] ?? 4);
    if (from && this.isDragging) {
      this.drag(event, from, to);
      this.pressed.set(event.pointerId, to);
    }
    this.update();
  }

  drag(event, from, to) {
    const height = this.canvas.clientHeight;
    const [right, down] = [(to.x - from.x) / height, (to.y - from.y) / height];
    const other = [...this.pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      this.view.zoom((pixelsBetween(from, other) + 1) / (pixelsBetween(to, other) + 1));
      this.view.pan(right / 2, down / 2);
    } else if (event.buttons & 2 || event.shiftKey) this.view.pan(right, down);
    else this.view.turn(5 * right, 5 * down);
  }

  release(event) {
    const pressedAt = this.pressed.get(event.pointerId);
    const isClick = event.type === "pointerup" && event.button === 0 && !this.isDragging;
    this.pressed.delete(event.pointerId);
    if (pressedAt && isClick) this.picker.select(pressedAt);
    this.isDragging &&= this.pressed.size > 0;
  }

  scroll(event) {
    event.preventDefault();
    // A pinch on a touchpad comes as a wheel with Ctrl, in smaller steps.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 6 : 1);
    this.view.zoom(Math.exp(Math.min(Math.max(pixels, -200), 200) / 700));
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !KEY_MOVES[event.key]) return;
    event.preventDefault();
    KEY_MOVES[event.key](this.view);
  }

  hoverAt(point) {
    [this.point, this.nextHover] = [point, 0];
    this.update();
  }

  /** Find the hover and the cursor anew. Objects and the view move under a still pointer too. */
  update() {
    const began = performance.now();
    if (began < this.nextHover) return;
    const reacts = this.picker.hover(this.isDragging ? null : this.point);
    this.canvas.style.cursor = this.isDragging ? "grabbing" : reacts ? "pointer" : "default";
    this.nextHover = began + (performance.now() - began) / HOVER_SHARE;
  }
}
