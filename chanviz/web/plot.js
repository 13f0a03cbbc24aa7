// One mounted Plotly figure, with its handles, zoom, hover text and downloads.

import { BrushView } from "./brush.js";
import { clamp, closeOnEscape, element, reconcile, setText } from "./dom.js";
import { HandleView } from "./handle.js";
import { patch } from "./patch.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false, showTips: false };
const NARROW = 300; // pixels, below which a title can reach the buttons
const DOWNLOADS = [
  ["PNG", "png", 1],
  ["PNG 2×", "png", 2],
  ["PNG 4×", "png", 4],
  ["SVG", "svg", 1],
];

export class Plot {
  constructor(stage, name) {
    Object.assign(this, { stage, name, handles: new Map(), isPatched: false });
    this.graph = element("div", { className: "cv-graph", role: "img" });
    this.handleLayer = element("div");
    this.tip = element("div", { className: "cv-tip", hidden: true });
    this.unzoom = element("button", { hidden: true, onclick: () => stage.commit(name, []) }, "Reset zoom");
    this.enlarge = element("button", { className: "cv-enlarge", onclick: () => stage.enter("panels", this.isAlone ? "all" : name) });
    const tools = element("div", { className: "cv-tools" }, this.unzoom, this.enlarge, this.downloadMenu());
    this.node = element("div", { className: "cv-figure" }, this.graph, this.handleLayer, tools, this.tip);
    this.node.dataset.figure = name;
    this.node.style.gridArea = name;
    this.graph.addEventListener("pointermove", (event) => this.askForHover(event));
    this.graph.addEventListener("pointerleave", () => this.endHover());
    this.graph.addEventListener("pointerdown", () => this.endHover());
    this.observer = new ResizeObserver(() => this.onResize());
    this.observer.observe(this.node);
  }

  // Not purged: Plotly holds the graph nowhere else, and its late mouse handlers need the layout.
  dispose() {
    this.observer.disconnect();
    for (const handle of this.handles.values()) handle.dispose();
  }

  show(frame) {
    const before = this.figure;
    this.figure = { ...frame.figures[this.name] };
    if (this.heldLayout) this.figure.layout = this.heldLayout;
    if (frame.final) this.graph.ariaLabel = frame.descriptions[this.name];
    this.isAlone = Object.keys(frame.figures).length === 1;
    this.enlarge.hidden = !frame.toolbar.panels.length;
    const enlarging = this.isAlone ? "Show all panels" : `Show only the ${this.name} figure`;
    if (this.enlarge.title !== enlarging) this.enlarge.title = this.enlarge.ariaLabel = enlarging;
    this.hasHover = frame.hovers.includes(this.name);
    this.isZoomable = this.name in frame.zoomed;
    this.unzoom.hidden = !frame.zoomed[this.name];

    const isSame = (kind) =>
      before?.[kind].length === this.figure[kind].length && before[kind].every((part, i) => part === this.figure[kind][i]);
    const hasChanged = !Object.keys(this.figure).every(isSame);
    if (frame.final && this.isZoomPending) this.redraw();
    else if (hasChanged && before && patch(this.graph, before, this.figure)) this.isPatched = true;
    else if (hasChanged) this.redraw();

    const handles = [...frame.handles, ...frame.brushes].filter((handle) => handle.figure === this.name);
    const create = (handle) => new (frame.brushes.includes(handle) ? BrushView : HandleView)(this, handle);
    reconcile(this.handles, handles, this.handleLayer, create);
    for (const handle of handles) this.handles.get(handle.name).show(handle);
  }

  // Plotly writes into what it is given, so it gets copies.
  spec() {
    const { data, images, layout } = this.figure;
    const own = { ...structuredClone(layout[0]), images: images.map((image) => ({ ...image })), ...this.size };
    own.dragmode = this.isZoomable && matchMedia("(pointer: fine), (pointer: none)").matches ? "zoom" : false;
    own.xaxis.fixedrange = own.yaxis.fixedrange = !own.dragmode;
    return { data: data.map((trace) => ({ ...trace, x: [...trace.x] })), layout: own };
  }

  measure() {
    return { width: Math.max(this.node.clientWidth, 120), height: Math.max(this.node.clientHeight, 120) };
  }

  redraw() {
    const isNew = !this.size;
    this.size = this.measure();
    this.stage.Plotly.react(this.graph, { ...this.spec(), config: CONFIG });
    this.node.classList.toggle("cv-pixels", this.figure.layout[0].meta === "pixels");
    this.node.classList.toggle("cv-narrow", this.size.width < NARROW);
    this.isPatched = this.isZoomPending = false;
    if (!isNew) return;
    this.graph.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.includes("range"))) this.commitZoom();
    });
    this.graph.on("plotly_doubleclick", () => this.unzoom.hidden || this.unzoom.click());
  }

  // A hidden figure keeps its size.
  onResize() {
    if (!this.node.clientWidth) return;
    const { width, height } = this.measure();
    if (!this.size || (width === this.size.width && height === this.size.height)) return;
    this.redraw();
    for (const handle of this.handles.values()) handle.place();
  }

  commitZoom() {
    const { xaxis, yaxis } = this.graph._fullLayout;
    const limits = [xaxis, yaxis].flatMap(({ range: [low, high] }) => {
      const decimals = clamp(3 - Math.floor(Math.log10(high - low)), 0, 100);
      return [low, high].map((limit) => Number(limit.toFixed(decimals)));
    });
    this.isZoomPending = true;
    this.stage.commit(this.name, limits);
  }

  // Keeps the axes still during a drag, with those of a pinned twin, or lets them go.
  holdAxes(hold) {
    for (const plot of [this, this.stage.plots.get("pinned") ?? this]) plot.heldLayout = hold ? plot.figure.layout : null;
  }

  // Pixels here are relative to the figure's top left corner.
  get area() {
    const { xaxis, yaxis } = this.graph._fullLayout;
    return { left: xaxis._offset, top: yaxis._offset, width: xaxis._length, height: yaxis._length };
  }

  toPixels([x, y]) {
    const { xaxis, yaxis } = this.graph._fullLayout;
    return [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y)];
  }

  toData([left, top]) {
    const { xaxis, yaxis } = this.graph._fullLayout;
    return [xaxis.p2l(left - xaxis._offset), yaxis.p2l(top - yaxis._offset)];
  }

  inside([x, y]) {
    const { left, top, width, height } = this.area;
    return [clamp(x, left, left + width), clamp(y, top, top + height)];
  }

  askForHover(event) {
    if (!this.hasHover || event.buttons) return;
    const box = this.node.getBoundingClientRect();
    const pointer = [event.clientX - box.left, event.clientY - box.top];
    if (this.inside(pointer).some((value, i) => value !== pointer[i])) return this.endHover();
    this.pointer = pointer;
    this.stage.send({ hover: this.name, values: this.toData(pointer) });
  }

  showHover(text) {
    this.tip.hidden = !text || !this.pointer;
    if (this.tip.hidden) return;
    setText(this.tip, text);
    const [x, y] = this.pointer;
    const left = clamp(x + 14, 0, Math.max(0, this.size.width - this.tip.offsetWidth));
    const top = y < this.size.height / 2 ? y + 18 : y - 12 - this.tip.offsetHeight;
    this.tip.style.transform = `translate(${left}px, ${top}px)`;
  }

  endHover() {
    this.pointer = null;
    this.tip.hidden = true;
  }

  downloadMenu() {
    const label = `Download the ${this.name} figure`;
    const menu = element("details", { className: "cv-download" }, element("summary", { ariaLabel: label, title: label }));
    const choices = DOWNLOADS.map(([text, format, scale]) => {
      const onclick = () => {
        menu.open = false;
        const filename = `${this.stage.name}-${this.name}`;
        this.stage.Plotly.downloadImage(this.spec(), { ...this.size, format, scale, filename });
      };
      return element("button", { onclick }, text);
    });
    menu.append(element("div", {}, ...choices));
    closeOnEscape(menu);
    return menu;
  }
}
