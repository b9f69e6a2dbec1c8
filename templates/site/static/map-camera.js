// Which part of the map the canvas shows, and the gestures and keys that change it.

const CLOSEST = 24;
const KEY_STEP = 60;
const DRAG_THRESHOLD = 5;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  dragged = false;
  #farthest = 0;
  #pointers = new Map();
  #travelled = 0;

  constructor(canvas, discs, onChange) {
    Object.assign(this, { canvas, discs, onChange });
    canvas.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#onDown(event));
    canvas.addEventListener("pointermove", (event) => this.#onMove(event));
    for (const type of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
    canvas.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && this.press(event.key)) event.preventDefault();
    });
  }

  toWorld(left, top) {
    return { x: (left - this.x) / this.scale, y: (top - this.y) / this.scale };
  }

  // Shows these points or discs whole; with none, all of the map.
  frame(shapes) {
    const shown = shapes?.length ? shapes : this.discs;
    const edge = (axis, sign) => sign * shown.reduce((most, s) => Math.max(most, sign * s[axis] + (s.radius ?? 8)), -1e9);
    const [left, right, top, bottom] = [edge("x", -1), edge("x", 1), edge("y", -1), edge("y", 1)];
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (shown.length) this.scale = Math.min(9, (0.88 * width) / (right - left), (0.86 * height) / (bottom - top));
    if (shown === this.discs) this.#farthest = this.scale / 2;
    this.x = (width - (left + right) * this.scale) / 2;
    this.y = (height - (top + bottom) * this.scale) / 2;
    this.onChange();
  }

  press(key) {
    const pan = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[key];
    const zoom = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[key];
    if (pan) this.#pan(pan[0] * KEY_STEP, pan[1] * KEY_STEP);
    if (zoom) this.#zoom(zoom, this.canvas.clientWidth / 2, this.canvas.clientHeight / 2);
    if (key === "0") this.frame();
    return pan || zoom || key === "0";
  }

  #pan(right, down) {
    this.x += right;
    this.y += down;
    this.onChange();
  }

  #zoom(factor, left, top) {
    const fixed = this.toWorld(left, top);
    this.scale = Math.min(CLOSEST, Math.max(this.#farthest, this.scale * factor));
    this.#pan(left - fixed.x * this.scale - this.x, top - fixed.y * this.scale - this.y);
  }

  #onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.#zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
  }

  #onDown(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    this.#travelled = 0;
    this.dragged = false;
  }

  #onMove({ pointerId, offsetX: left, offsetY: top }) {
    const before = this.#pointers.get(pointerId);
    if (!before) return;
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    this.#pointers.set(pointerId, [left, top]);
    this.#travelled += Math.hypot(left - before[0], top - before[1]);
    this.dragged = this.#travelled > DRAG_THRESHOLD;
    if (!other) return this.#pan(left - before[0], top - before[1]);
    const spread = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    this.#zoom(spread([left, top]) / spread(before), ...other);
  }
}
