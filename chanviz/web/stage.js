// The live stage. It carries gestures to Python and draws the answers; it does no statistics.

import { Channel } from "./channel.js";
import { clamp, element, reconcile, setText } from "./dom.js";
import { keepAddress } from "./history.js";
import { loadLibrary } from "./library.js";
import { Plot } from "./plot.js";
import { Rail } from "./rail.js";
import { TourKeys } from "./tour.js";

const stages = new WeakMap();
let lastLesson;
const PRESENTED_SIZE = [1120, 630]; // the window whose type a larger one enlarges
const NARROW_WIDTHS = [720, 1060]; // below the first, the figures are stacked

// Streamlit calls this after every run of the page, and when the theme changes.
export function mount(component, folder) {
  const parent = component.parentElement;
  if (!parent.isConnected) return undefined;
  if (!stages.has(parent)) stages.set(parent, new Stage(parent, folder));
  const stage = stages.get(parent);
  stage.follow(component);
  return () => {
    stage.dispose();
    stages.delete(parent);
  };
}

class Stage {
  constructor(parent, folder) {
    Object.assign(this, { plots: new Map(), rail: new Rail(this), tour: new TourKeys(), isInGesture: false });
    this.socketAddress = new URL("../socket", folder).href.replace(/^http/, "ws");
    // Python draws the first frame while Plotly loads.
    loadLibrary(folder).then((Plotly) => {
      this.Plotly = Plotly;
      if (this.frame && !this.listening.signal.aborted) this.draw();
    });
    this.figures = element("div", { className: "cv-figures" });
    this.problem = element("p", { className: "cv-problem", role: "alert" });
    this.node = element("div", { className: "cv-stage" }, this.figures, this.rail.node, this.problem);
    this.node.dataset.frame = 0;
    this.node.onclick = ({ target }) => {
      for (const menu of this.node.querySelectorAll("details[open]")) menu.open &&= menu.contains(target);
    };
    this.listening = new AbortController();
    const { signal } = this.listening;
    // Playing ends before anything else on the page is used, so that it finds the current state.
    const stopForOthers = ({ target }) => this.node.contains(target) || this.stopPlaying?.();
    for (const event of ["pointerdown", "focusin"]) document.addEventListener(event, stopForOthers, { signal });
    document.addEventListener("keydown", (event) => this.stepTour(event), { signal });
    // After a drag the arrow keys belong to the tour again.
    this.node.onpointerup = ({ target }) => this.tour.isTouring && target.matches("[data-handle]") && target.blur();
    parent.append(this.node);
    this.observer = new ResizeObserver(() => this.fit());
    this.observer.observe(parent.closest("[data-testid=stMainBlockContainer]"));
  }

  stepTour(event) {
    if (!this.tour.hear(event)) return;
    this.stopPlaying?.();
    this.tour.pressNext();
  }

  // The stage takes the height that the page leaves it, and sizes its type to the window.
  fit() {
    const main = this.node.closest("[data-testid=stMainBlockContainer]");
    if (!main || !this.channel) return;
    const top = this.node.getBoundingClientRect().top - main.getBoundingClientRect().top;
    const room = Math.min(innerWidth / PRESENTED_SIZE[0], innerHeight / PRESENTED_SIZE[1]);
    const before = this.typeScale;
    const isNarrow = NARROW_WIDTHS[0] < innerWidth && innerWidth < NARROW_WIDTHS[1];
    const wanted = isNarrow ? innerWidth / NARROW_WIDTHS[1] : this.isPresented ? Math.max(room, 1) : 1;
    this.typeScale = clamp(Math.floor(wanted * 10) / 10, 0.7, 4);
    const { style } = document.documentElement;
    style.setProperty("--stage-top", `${Math.round(top)}px`);
    style.setProperty("--type-scale", this.typeScale);
    if (before && before !== this.typeScale) this.send({ final: true });
  }

  dispose() {
    this.stopPlaying?.();
    this.listening.abort();
    this.observer.disconnect();
    this.channel.close();
    cancelAnimationFrame(this.scheduled);
    for (const plot of this.plots.values()) plot.dispose();
    this.node.remove();
  }

  follow({ data, setStateValue }) {
    // Streamlit keeps the scroll position when a button leads to another lesson.
    if (lastLesson && lastLesson !== data.lesson) this.node.closest("[data-testid=stMain]").scrollTop = 0;
    this.lesson = lastLesson = data.lesson;
    this.pageRevision = data.revision;
    this.askForRerun = () => setStateValue("rerun", performance.now());
    if (data.token !== this.channel?.token) {
      this.channel?.close();
      this.revision = this.comingRevision = -1;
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
    this.isPresented = data.present;
    this.fit();
    if (data.revision > this.revision || this.isDark !== wasDark) this.send({ final: true });
    // Streamlit escapes the commas of a vector; the link reads better with them.
    if (location.search.includes("%2C")) history.replaceState(history.state, "", location.href.replaceAll("%2C", ","));
    keepAddress();
    this.tour.pageHasRun();
    this.markSettled();
  }

  get isBusy() {
    return this.channel.isBusy;
  }

  send(request) {
    this.channel.send({ ...request, dark: this.isDark, type_scale: this.typeScale });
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
    const isAhead = this.revision > Math.max(this.pageRevision, this.comingRevision);
    if (!this.isInGesture && !this.isBusy && isAhead) this.askForRerun();
  }

  receive(frame) {
    this.revision = frame.revision;
    if (frame.unasked) this.comingRevision = frame.unasked; // the page's run for it is on its way
    this.frame = frame;
    this.scheduled ??= requestAnimationFrame(() => this.draw());
    if (frame.final) this.updatePage();
  }

  draw() {
    const { frame } = this;
    this.scheduled = null;
    if (!this.Plotly) return;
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
    const isDrawn = Boolean(this.Plotly && this.frame?.final) && !this.scheduled && !this.isBusy;
    this.node.dataset.settled = isDrawn && this.revision === this.pageRevision;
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
