// The column beside the figures: headline numbers, the main formula, sliders, buttons and notes.

import { clamp, element, reconcile, setText, TypedBox } from "./dom.js";

const SLIDER_POSITIONS = 1000;
const REPEAT_MS = 160;

export class Rail {
  constructor(stage, formula) {
    this.stage = stage;
    this.groups = ["headlines", "sliders", "buttons", "notes"].map((kind) => ({
      kind,
      views: new Map(),
      node: element("div", { className: `cv-${kind}` }),
    }));
    const [headlines, ...others] = this.groups.map((group) => group.node);
    this.node = element("div", { className: "cv-rail" }, headlines, formula, ...others);
  }

  show(frame) {
    for (const { kind, views, node } of this.groups) {
      const items = frame[kind].map((item, i) => ({ name: i, ...(kind === "notes" ? { text: item } : item) }));
      reconcile(views, items, node, (item) => new VIEWS[kind](this.stage, item));
      for (const item of items) views.get(item.name).show(item);
    }
  }
}

function tint(node, colour) {
  node.style.setProperty("--colour", colour ?? "");
}

class HeadlineView {
  constructor() {
    this.node = element("div", {}, element("span"), element("output"));
  }

  show({ label, value, colour }) {
    setText(this.node.firstChild, label);
    setText(this.node.lastChild, value);
    tint(this.node, colour);
  }
}

class NoteView {
  constructor() {
    this.node = element("p");
  }

  show({ text }) {
    setText(this.node, text);
  }
}

// Turns `button` into play and pause. `tick` gets the seconds since its last call.
function playable(stage, button, tick, onStop) {
  let frame = null;
  const stop = () => {
    if (frame === null) return;
    cancelAnimationFrame(frame);
    frame = stage.stopPlaying = null;
    button.ariaPressed = "false";
    setText(button, "▶\ufe0e Play");
    onStop?.();
    stage.endGesture();
  };
  const run = (before) => {
    frame = requestAnimationFrame((now) => {
      tick(clamp((now - before) / 1000, 0, 0.1));
      run(now);
    });
  };
  Object.assign(button, { ariaPressed: "false", textContent: "▶\ufe0e Play" });
  button.onclick = () => {
    if (frame !== null) return stop();
    stage.beginGesture(stop);
    stage.stopPlaying = stop;
    button.ariaPressed = "true";
    setText(button, "❚❚ Pause");
    run(performance.now());
  };
  return stop;
}

class ButtonView {
  constructor(stage, { name, repeats }) {
    this.node = element("button", { onclick: () => stage.commit(name, []) });
    this.node.dataset.control = name;
    if (!repeats) return;
    let waited = Infinity;
    const tick = (seconds) => {
      waited += 1000 * seconds;
      if (waited < REPEAT_MS || stage.isBusy) return;
      waited = 0;
      stage.send({ control: name, final: true });
    };
    this.dispose = playable(stage, this.node, tick);
  }

  show({ label, description, colour, repeats }) {
    if (!repeats) setText(this.node, label);
    this.node.title = description;
    tint(this.node, colour);
  }
}

class SliderView {
  constructor(stage, { name, speed }) {
    Object.assign(this, { stage, name, held: null });
    this.label = element("span");
    this.twin = element("input", { type: "number", step: "any", autocomplete: "off" });
    this.box = new TypedBox(this.twin, () => this.typed());
    this.range = element("input", { type: "range", min: 0, max: SLIDER_POSITIONS, step: "any", autocomplete: "off" });
    this.range.dataset.handle = name;
    this.range.oninput = () => this.slide(this.valueAt(this.range.valueAsNumber));
    this.range.onchange = this.range.onpointerup = this.range.onblur = () => this.release();
    this.range.onkeydown = (event) => this.nudge(event);
    this.range.onkeyup = () => this.release();
    this.node = element("div", { className: "cv-slider" }, this.label, this.twin, this.range);
    if (speed) this.addPlayButton();
  }

  addPlayButton() {
    const button = element("button");
    let exact = null;
    const tick = (seconds) => {
      const { low, high, speed, value } = this.slider;
      exact = low + (((exact ?? value) - low + speed * seconds) % (high - low));
      this.hold(this.snapped(exact));
    };
    this.stopPlaying = playable(this.stage, button, tick, () => {
      exact = null;
      this.release();
    });
    this.node.append(button);
  }

  dispose() {
    this.stopPlaying?.();
    this.release();
  }

  show(slider) {
    this.slider = slider;
    setText(this.label, slider.label);
    this.twin.ariaLabel = this.range.ariaLabel = slider.label;
    tint(this.node, slider.colour);
    if (slider.stops || (this.held === null && !this.stage.awaits(this.name))) this.display(slider.value);
  }

  display(value) {
    const { low, high, is_log: isLog } = this.slider;
    const share = isLog ? Math.log(Math.max(value, low) / low) / Math.log(high / low) : (value - low) / (high - low);
    this.range.value = share * SLIDER_POSITIONS;
    this.range.style.setProperty("--share", `${100 * share}%`);
    this.range.ariaValueText = this.value = this.shortened(value);
    this.box.show(String(this.value));
  }

  // A computed value has too many digits for the box. A typed one keeps them all.
  shortened(value) {
    if (Math.abs(value - this.lastTyped) <= 1e-9 * Math.abs(value)) return this.lastTyped;
    return Number(Math.abs(value) < 1e4 ? value.toPrecision(this.slider.share ? 3 : 6) : value.toFixed(2));
  }

  valueAt(position) {
    const { low, high, is_log: isLog } = this.slider;
    const share = position / SLIDER_POSITIONS;
    return this.snapped(isLog ? Number((low * (high / low) ** share).toPrecision(2)) : low + share * (high - low));
  }

  // A recorded slider has `stops`, the only values that it can take.
  snapped(value) {
    const { low, high, step, stops } = this.slider;
    if (stops) return stops.reduce((best, stop) => (Math.abs(stop - value) < Math.abs(best - value) ? stop : best));
    return clamp(step ? Number((Math.round(value / step) * step).toPrecision(15)) : value, low, high);
  }

  // An arrow key moves a hundredth of the way, or further if the value would stay the same.
  nudge(event) {
    const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const stride = (direction * SLIDER_POSITIONS) / 100;
    let position = this.range.valueAsNumber + stride;
    const isSame = () => this.shortened(this.valueAt(position)) === this.value;
    while (position > 0 && position < SLIDER_POSITIONS && isSame()) position += stride;
    this.slide(this.valueAt(position));
  }

  slide(value) {
    if (this.held === null || this.stage.stopPlaying) this.stage.beginGesture(() => this.release());
    this.hold(value);
  }

  hold(value) {
    this.held = value;
    if (!this.slider.stops) this.display(value);
    this.stage.preview(this.name, [value]);
  }

  release() {
    if (this.held === null) return;
    const values = [this.held];
    this.held = null;
    this.stage.endGesture(this.name, values);
  }

  typed() {
    const value = (this.lastTyped = this.twin.valueAsNumber);
    if (Math.abs(value) <= 1e30) this.stage.commit(this.name, [value], { typed: true });
    else this.display(this.slider.value);
  }
}

const VIEWS = { headlines: HeadlineView, sliders: SliderView, buttons: ButtonView, notes: NoteView };
