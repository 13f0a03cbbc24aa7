// A draggable point on a figure, moved by mouse, finger or arrow keys.

import { element } from "./dom.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP_PIXELS = 5;

export class HandleView {
  constructor(plot, { name }) {
    Object.assign(this, { plot, stage: plot.stage, name, gesture: null });
    this.node = element("button", { className: "cv-handle" });
    this.node.dataset.handle = name;
    this.node.onpointerdown = (event) => this.grab(event);
    this.node.onpointermove = (event) => this.drag(event);
    this.node.onlostpointercapture = this.node.onblur = () => this.release();
    this.node.onkeydown = (event) => this.nudge(event);
    this.node.onkeyup = (event) => event.key in ARROWS && this.release();
  }

  dispose() {
    this.release();
  }

  show(handle) {
    if (handle.kind !== this.handle?.kind || handle.label !== this.handle.label) {
      this.node.dataset.kind = handle.kind;
      this.node.ariaLabel = `${handle.label}: drag, or use the arrow keys`;
    }
    this.node.style.setProperty("--colour", handle.colour ?? "var(--text)");
    this.handle = handle;
    this.place();
  }

  // The handle stays where the hand put it until Python has answered the last move.
  place() {
    if (this.handle.kind === "surface") return;
    if (!this.gesture && !this.stage.isBusy) this.held = null;
    const pixels = this.held ?? this.plot.toPixels([this.handle.x, this.handle.y]);
    this.node.hidden = this.plot.inside(pixels).some((value, i) => Math.abs(value - pixels[i]) > 1);
    this.node.style.transform = `translate(${pixels[0]}px, ${pixels[1]}px)`;
  }

  begin(pointer) {
    const from = this.held ?? this.plot.toPixels([this.handle.x, this.handle.y]);
    this.gesture = { from, pointer, shift: [0, 0], values: null };
    this.plot.holdAxes(this.handle.kind === "upright");
    this.stage.beginGesture(() => this.release());
  }

  grab(event) {
    if (event.button) return;
    this.node.setPointerCapture(event.pointerId);
    this.begin([event.clientX, event.clientY]);
  }

  drag({ clientX, clientY }) {
    const pointer = this.gesture?.pointer;
    if (pointer) this.moveBy([clientX - pointer[0], clientY - pointer[1]]);
  }

  nudge(event) {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    if (!this.gesture) this.begin(null);
    const { x, y, step, gaps = [step, step] } = this.handle; // a recorded handle has a grid's gaps
    const [here, there] = [this.plot.toPixels([x, y]), this.plot.toPixels([x + gaps[0], y + gaps[1]])];
    const distance = (i) => Math.max(KEY_STEP_PIXELS, Math.abs(there[i] - here[i])) * (event.shiftKey ? 5 : 1);
    this.moveBy(this.gesture.shift.map((value, i) => value + ARROWS[event.key][i] * distance(i)));
  }

  moveBy(shift) {
    const { kind } = this.handle;
    const { from } = this.gesture;
    const to = [from[0] + (kind === "upright" ? 0 : shift[0]), from[1] + (kind === "across" ? 0 : shift[1])];
    if (kind === "surface") {
      const start = this.plot.toData(from);
      this.gesture.values = this.plot.toData(to).map((value, i) => value - start[i]);
    } else {
      this.held = this.plot.inside(to);
      this.gesture.values = this.plot.toData(this.held);
      this.place();
    }
    this.gesture.shift = shift;
    this.stage.preview(this.name, this.gesture.values);
  }

  release() {
    if (!this.gesture) return;
    const { values } = this.gesture;
    this.gesture = null;
    this.plot.holdAxes(false);
    this.stage.endGesture(this.name, values);
  }
}
