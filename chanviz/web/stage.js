// The live stage. It carries gestures to Python and draws the answers; it does no statistics.
//
// A host gives it a transport: `connect({ onOpen, onAnswer, onClose })`, `send(request)` and
// `close()`. Python answers each request once, in turn.

import { element, reconcile, setText } from "./dom.js";
import { Formulas } from "./formulas.js";
import { filledIn } from "./frames.js";
import { Plot } from "./plot.js";
import { RequestQueue } from "./queue.js";
import { Rail } from "./rail.js";
import { Toolbar } from "./toolbar.js";

const CATCH_UP_MS = 50;

let nStages = 0;

export class Stage {
  id = ++nStages;
  plots = new Map();
  release = null; // ends the gesture that is under way
  stopPlaying = null;
  look = { dark: false, typeScale: 1, height: 560 };

  // `library` promises Plotly. `onFrame` hears each frame with its request, and `onRest` the last
  // one of a gesture. `isHostSettled` says whether the host has caught up with a frame.
  constructor(parent, { name, transport, library, onFrame, onRest, isHostSettled = () => true }) {
    Object.assign(this, { name, transport, onFrame, onRest, isHostSettled });
    this.queue = new RequestQueue((request) => transport.send(request));
    this.toolbar = new Toolbar(this);
    this.formulas = new Formulas();
    this.rail = new Rail(this, this.formulas.main);
    this.figures = element("div", { className: "cv-figures" });
    this.problem = element("p", { className: "cv-problem", role: "alert" });
    const onclick = () => this.formulas.node.scrollIntoView({ behavior: "smooth", block: "start" });
    const below = element("button", { className: "cv-below", onclick }, "How it works, below ↓");
    const side = element("div", { className: "cv-side" }, this.rail.node, below);
    const body = element("div", { className: "cv-body" }, this.figures, side, this.problem);
    this.node = element("div", { className: "cv-stage" }, this.toolbar.node, body, this.formulas.node);
    this.node.dataset.frame = 0;
    this.node.onclick = ({ target }) => {
      for (const menu of this.node.querySelectorAll(".cv-download[open]")) menu.open = menu.contains(target);
    };
    parent.append(this.node);
    this.observer = new ResizeObserver(() => this.fit());
    this.observer.observe(this.toolbar.node);
    this.observer.observe(side);
    // Python draws the first frame while Plotly loads.
    library.then((Plotly) => {
      // A third of each redraw goes into listing attributes for Plotly's hover events, which are off.
      Plotly.PlotSchema.findArrayAttributes = () => [];
      this.Plotly = Plotly;
      if (this.frame && this.node.isConnected) this.draw();
    });
    transport.connect({
      onOpen: () => this.queue.open(),
      onAnswer: (answer) => this.receive(answer),
      onClose: () => {
        this.node.classList.add("cv-offline");
        this.queue.interrupt();
        this.refresh();
      },
    });
  }

  dispose() {
    this.onRest = null;
    this.letGo();
    this.transport.close();
    this.observer.disconnect();
    this.formulas.dispose();
    cancelAnimationFrame(this.scheduled);
    clearTimeout(this.catchingUp);
    for (const plot of this.plots.values()) plot.dispose();
    this.node.remove();
  }

  // `height` is that of the toolbar and the figures together, in pixels.
  setLook(look) {
    const { dark, typeScale } = this.look;
    Object.assign(this.look, look);
    this.node.dataset.dark = this.look.dark;
    this.node.style.setProperty("--type-scale", this.look.typeScale);
    this.fit();
    const hasAsked = this.frame || this.isBusy;
    if (hasAsked && (dark !== this.look.dark || typeScale !== this.look.typeScale)) this.refresh();
  }

  fit() {
    this.node.style.setProperty("--figures-height", `${this.look.height - this.toolbar.node.offsetHeight}px`);
    this.formulas.fit();
  }

  get isBusy() {
    return this.queue.isBusy;
  }

  // No gesture is under way, and the answer to the last one is drawn.
  get isAtRest() {
    return Boolean(this.Plotly && this.frame?.final) && !this.scheduled && !this.isBusy && !this.release;
  }

  // Whether a request of this control has yet to be answered.
  awaits(control) {
    return [this.queue.inFlight, ...this.queue.waiting].some((request) => request?.control === control);
  }

  send(request) {
    this.queue.push({ ...request, dark: this.look.dark, type_scale: this.look.typeScale });
    this.markSettled();
  }

  // Asks for the picture, as when the host has changed the state.
  refresh() {
    this.send({ refresh: true, final: true });
  }

  beginGesture(release) {
    this.stopPlaying?.();
    this.release = release;
  }

  // Ends a drag or Play where it is, as before the host changes the state.
  letGo() {
    this.stopPlaying?.();
    this.release?.();
  }

  preview(control, values) {
    this.send({ control, values, final: false });
  }

  // Without values, the gesture has nothing left to commit.
  endGesture(control, values) {
    this.release = null;
    if (values) this.send({ control, values, final: true });
    else this.rest();
  }

  commit(control, values, more = {}) {
    this.stopPlaying?.();
    this.send({ control, values, final: true, ...more });
  }

  enter(control, text) {
    this.commit(control, [], { text });
  }

  rest() {
    if (this.isAtRest) this.onRest?.(this.frame);
    this.markSettled();
  }

  receive(answer) {
    const request = this.queue.answered();
    this.node.classList.remove("cv-offline");
    if (request.hover) return this.plots.get(request.hover)?.showHover(answer.hover);
    this.frame = filledIn(answer, this.frame);
    this.onFrame?.(this.frame, request);
    // The last answer is drawn at once. Of the others, the screen shows only the newest.
    if (this.frame.final && !this.isBusy) this.draw();
    else this.scheduled ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { frame } = this;
    cancelAnimationFrame(this.scheduled);
    clearTimeout(this.catchingUp);
    this.scheduled = null;
    if (!this.Plotly) return;
    this.toolbar.show(frame);
    this.formulas.show(frame);
    setText(this.problem, frame.problem);
    this.node.classList.toggle("cv-empty", !frame.grid);
    if (frame.grid) {
      this.arrange(frame.grid);
      this.rail.show(frame);
      if (frame.final) this.fit();
      const figures = Object.keys(frame.figures).map((name) => ({ name }));
      reconcile(this.plots, figures, this.figures, ({ name }) => new Plot(this, name));
      for (const plot of this.plots.values()) plot.show(frame);
    }
    if (frame.final) this.catchingUp = setTimeout(() => this.catchUp(), CATCH_UP_MS);
    this.node.dataset.frame++;
    this.rest();
  }

  get patchedPlots() {
    return [...this.plots.values()].filter((plot) => plot.isPatched);
  }

  // Plotly knows nothing of a patch. It is told once the picture is on the screen.
  catchUp() {
    for (const plot of this.patchedPlots) plot.redraw();
    this.markSettled();
  }

  // For scripts that drive the page: the picture, the controls and the host all show one state.
  markSettled() {
    this.node.dataset.settled = this.isAtRest && !this.patchedPlots.length && this.isHostSettled(this.frame);
  }

  arrange({ areas, columns, rows }) {
    const shares = (values) => values.map((share) => `minmax(0, ${share}fr)`).join(" ");
    Object.assign(this.figures.style, {
      gridTemplateAreas: areas.map((row) => `"${row}"`).join(" "),
      gridTemplateColumns: shares(columns),
      gridTemplateRows: shares(rows),
    });
  }
}
