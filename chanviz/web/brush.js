// Painting on a figure with mouse or finger, or with the arrow keys while Space is held.
// Ctrl+Z undoes, and Ctrl+Shift+Z or Ctrl+Y redoes.

import { element } from "./dom.js";
import { ARROWS } from "./handle.js";

const LEAST_STEP_PIXELS = 3;
const KEY_STEP_PIXELS = 10;
const MOST_POINTS = 400;

export class BrushView {
  constructor(plot, { name }) {
    Object.assign(this, { plot, stage: plot.stage, name, path: null });
    this.tip = element("span");
    this.node = element("button", { className: "cv-brush" }, this.tip);
    this.node.dataset.handle = name;
    this.node.onpointerdown = (event) => {
      if (event.button) return;
      this.node.setPointerCapture(event.pointerId);
      this.point(event);
      this.begin();
    };
    this.node.onpointermove = (event) => this.point(event);
    this.node.onlostpointercapture = this.node.onblur = () => this.release();
    this.node.onkeydown = (event) => this.press(event);
    this.node.onkeyup = (event) => event.key === " " && this.release();
  }

  dispose() {
    this.release();
  }

  show(brush) {
    this.brush = brush;
    this.node.ariaLabel = `${brush.label}: drag, or hold Space and use the arrow keys`;
    this.node.style.setProperty("--colour", brush.colour ?? "var(--text)");
    this.place();
  }

  place() {
    const { left, top, width, height } = this.plot.area;
    const radius = Math.abs(this.plot.toPixels([this.brush.radius, 0])[0] - this.plot.toPixels([0, 0])[0]);
    Object.assign(this.node.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    this.at = this.plot.inside(this.at ?? [left + width / 2, top + height / 2]);
    this.tip.style.cssText = `--radius: ${radius}px; translate: ${this.at[0] - left}px ${this.at[1] - top}px`;
  }

  point({ clientX, clientY }) {
    const box = this.plot.node.getBoundingClientRect();
    this.moveTo([clientX - box.left, clientY - box.top]);
  }

  press(event) {
    const shortcut = (event.ctrlKey || event.metaKey) && !this.path && event.key.toLowerCase();
    if (shortcut === "z" || shortcut === "y") this.stage.commit(shortcut === "y" || event.shiftKey ? "redo" : "undo", []);
    else if (event.key === " " && !this.path) this.begin();
    else if (event.key in ARROWS) this.moveTo(this.at.map((value, i) => value + ARROWS[event.key][i] * KEY_STEP_PIXELS));
    else if (event.key !== " ") return;
    event.preventDefault();
  }

  begin() {
    this.path = [];
    this.stage.beginGesture(() => this.release());
    this.moveTo(this.at);
  }

  moveTo(pixels) {
    this.at = pixels;
    this.place();
    if (!this.path) return;
    const last = this.path.at(-1);
    if (last && Math.hypot(this.at[0] - last[0], this.at[1] - last[1]) < LEAST_STEP_PIXELS) return;
    if (this.path.length === MOST_POINTS) {
      // A very long stroke goes on as a new one.
      this.stage.send({ control: this.name, values: this.values, final: true });
      this.path = [last];
    }
    this.path.push(this.at);
    this.stage.preview(this.name, this.values);
  }

  get values() {
    return this.path.flatMap((pixels) => this.plot.toData(pixels));
  }

  release() {
    if (!this.path) return;
    const { values } = this;
    this.path = null;
    this.stage.endGesture(this.name, values);
  }
}
