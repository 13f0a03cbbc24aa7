// The live stage. It carries gestures to Python and draws the answers; it does no statistics.

import { Channel } from "./channel.js";
import { element, reconcile, setText } from "./dom.js";
import { Plot } from "./plot.js";
import { Rail } from "./rail.js";

const stages = new WeakMap();
let library;

function load(tag, properties) {
  return new Promise((onload, onerror) => document.head.append(element(tag, { ...properties, onload, onerror })));
}

// Streamlit calls this after every run of the page, and when the theme changes.
export async function mount(component, folder) {
  library ??= Promise.all([
    load("script", { src: new URL("plotly.js", folder) }),
    load("link", { rel: "stylesheet", href: new URL("stage.css", folder) }),
  ]).then(() => window.Plotly);
  const Plotly = await library;
  const parent = component.parentElement;
  if (!parent.isConnected) return undefined;
  if (!stages.has(parent)) stages.set(parent, new Stage(parent, Plotly, new URL("../socket", folder)));
  const stage = stages.get(parent);
  stage.follow(component);
  return () => {
    stage.dispose();
    stages.delete(parent);
  };
}

class Stage {
  constructor(parent, Plotly, socketAddress) {
    Object.assign(this, { Plotly, plots: new Map(), rail: new Rail(this), isInGesture: false });
    this.socketAddress = socketAddress.href.replace(/^http/, "ws");
    this.figures = element("div", { className: "cv-figures" });
    this.problem = element("p", { className: "cv-problem", role: "alert" });
    this.node = element("div", { className: "cv-stage" }, this.figures, this.rail.node, this.problem);
    this.node.dataset.frame = 0;
    this.node.onclick = ({ target }) => {
      for (const menu of this.node.querySelectorAll("details[open]")) menu.open &&= menu.contains(target);
    };
    // Playing ends before anything else on the page is used, so that it finds the current state.
    this.stopForOthers = ({ target }) => this.node.contains(target) || this.stopPlaying?.();
    for (const event of ["pointerdown", "focusin"]) document.addEventListener(event, this.stopForOthers);
    parent.append(this.node);
  }

  dispose() {
    this.stopPlaying?.();
    for (const event of ["pointerdown", "focusin"]) document.removeEventListener(event, this.stopForOthers);
    this.channel.close();
    cancelAnimationFrame(this.scheduled);
    for (const plot of this.plots.values()) plot.dispose();
    this.node.remove();
  }

  follow({ data, setStateValue }) {
    this.lesson = data.lesson;
    this.pageRevision = data.revision;
    this.askForRerun = () => setStateValue("rerun", performance.now());
    if (data.token !== this.channel?.token) {
      this.channel?.close();
      this.revision = -1;
      this.channel = new Channel(this.socketAddress, data.token, {
        onFrame: (frame) => this.receive(frame),
        onHover: (name, text) => this.plots.get(name)?.showHover(text),
        onConnection: (isUp) => this.node.classList.toggle("cv-offline", !isUp),
        onExpired: () => this.askForRerun(), // a restarted server opens the lesson from the link
      });
    }
    const wasDark = this.isDark;
    const [red, green, blue] = getComputedStyle(this.node).color.match(/[\d.]+/g).map(Number);
    this.isDark = red + green + blue > 384;
    if (data.revision > this.revision || this.isDark !== wasDark) this.send({ final: true });
    // Streamlit escapes the commas of a vector; the link reads better with them.
    if (location.search.includes("%2C")) history.replaceState(history.state, "", location.href.replaceAll("%2C", ","));
    this.markSettled();
  }

  get isBusy() {
    return this.channel.isBusy;
  }

  send(request) {
    this.channel.send({ ...request, dark: this.isDark });
    this.markSettled();
  }

  beginGesture() {
    this.stopPlaying?.();
    this.isInGesture = true;
  }

  preview(control, values) {
    this.send({ control, values, final: false });
  }

  // Without values, the gesture has nothing left to commit.
  endGesture(control, values) {
    this.isInGesture = false;
    if (values) this.send({ control, values, final: true });
    else this.updatePage();
  }

  commit(control, values) {
    this.beginGesture();
    this.endGesture(control, values);
  }

  // A rerun writes the link, the formula and the widgets.
  updatePage() {
    if (!this.isInGesture && !this.isBusy && this.revision > this.pageRevision) this.askForRerun();
  }

  receive(frame) {
    this.revision = frame.revision;
    this.frame = frame;
    this.scheduled ??= requestAnimationFrame(() => this.draw());
    if (frame.final) this.updatePage();
  }

  draw() {
    const { frame } = this;
    this.scheduled = null;
    setText(this.problem, frame.problem);
    this.node.classList.toggle("cv-empty", !frame.grid);
    if (frame.grid) {
      this.arrange(frame.grid);
      this.rail.show(frame);
      const figures = Object.keys(frame.figures).map((name) => ({ name }));
      reconcile(this.plots, figures, this.figures, ({ name }) => new Plot(this, name));
      for (const plot of this.plots.values()) plot.show(frame);
    }
    this.node.dataset.frame++;
    this.markSettled();
  }

  // For scripts that drive the page: the picture, the link and the widgets all show one state.
  markSettled() {
    const isDrawn = Boolean(this.frame?.final) && !this.scheduled && !this.isBusy;
    this.node.dataset.settled = isDrawn && this.revision === this.pageRevision;
  }

  arrange({ areas, columns, rows }) {
    const shares = (values) => values.map((share) => `minmax(0, ${share}fr)`).join(" ");
    const style = this.figures.style;
    style.setProperty("--areas", areas.map((row) => `"${row}"`).join(" "));
    style.setProperty("--columns", shares(columns));
    style.setProperty("--rows", shares(rows));
  }
}
