// One view of a widget: the stage in a cell's output, in the notebook's width and colours.

import { CommTransport } from "./comm.js";
import { clamp, element, setText } from "./dom.js";
import { saveMenu } from "./save.js";
import { Stage } from "./stage.js";

// The sizes that the lessons are laid out for. In less, the type is smaller.
const FIGURE_WIDTHS = [520, 790, 1010]; // of one column of figures, two, and more
const FIGURE_HEIGHT = 470;
const RAIL_WIDTH = 370;
const LEAST_SCALES = { beside: 0.75, below: 0.7 }; // by the place of the rail
const HEIGHTS = { beside: [440, 560], below: [320, 430] }; // of the figures

export class View {
  // `key` names the still picture, which is hidden for as long as the stage has one.
  constructor(parent, { model, kernel, library, lesson, key }) {
    Object.assign(this, { model, kernel, library });
    const explain = (error) => setText(this.message, error.message);
    const reset = () => kernel.ask("reset").then(() => this.countGesture(), explain);
    this.message = element("span", { role: "alert" });
    this.save = saveMenu(kernel, explain);
    const unfold = () => {
      formulas.ariaExpanded = this.node.classList.toggle("cv-unfolded");
    };
    const formulas = element("button", { className: "cv-unfold", ariaExpanded: "false", onclick: unfold }, "How it works");
    const buttons = [formulas, element("button", { onclick: reset }, "Reset"), this.save];
    this.tools = element("div", { className: "cv-notebook-tools" }, this.message, ...buttons);
    this.node = element("div", { className: "cv-notebook" });
    this.node.onclick = ({ target }) => {
      this.save.open &&= this.save.contains(target);
    };
    // The notebook keeps its keys for saving and for running cells, and no others.
    this.node.onkeydown = (event) => {
      const isNotebooks = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");
      if (!isNotebooks) event.stopPropagation();
    };
    this.hiding = element("style", {}, `.cv-still-${key} { display: none !important }`);
    parent.style.flexGrow = 1; // in a row of widgets
    parent.append(this.node, this.hiding);
    this.mount(lesson);

    this.observers = [new ResizeObserver(() => this.fit()), new MutationObserver(() => this.followTheme())];
    this.observers[0].observe(this.node);
    // Notebooks mark their theme on one of these.
    for (const root of [document.documentElement, document.body]) this.observers[1].observe(root, { attributes: true });
    // Playing ends when anything else is used, so that a cell finds the state that is on the screen.
    this.listening = new AbortController();
    const stopForOthers = (event) => event.composedPath().includes(this.node) || this.stage.stopPlaying?.();
    for (const name of ["pointerdown", "focusin"]) document.addEventListener(name, stopForOthers, { capture: true, signal: this.listening.signal });
    this.onHeight = () => this.fit();
    model.on("change:height", this.onHeight);
    kernel.onNews = (news) => this.follow(news);
    kernel.onLost = () => this.lose();
  }

  dispose() {
    this.model.off("change:height", this.onHeight);
    this.listening.abort();
    for (const observer of this.observers) observer.disconnect();
    this.stage.dispose();
    this.node.remove();
    this.hiding.remove();
  }

  mount(lesson) {
    this.stage?.dispose();
    this.transport = new CommTransport(this.kernel, {
      onSilence: () => this.stage.node.classList.add("cv-offline"),
      onError: (error, request) => this.fail(error, request),
    });
    this.stage = new Stage(this.node, {
      name: lesson,
      transport: this.transport,
      library: Promise.resolve(this.library.Plotly),
      onFrame: (frame, request) => {
        if (frame.final) this.fit();
        if (!request.control) return;
        this.hasMoved = true;
        setText(this.message, "");
      },
      onRest: () => this.hasMoved && this.countGesture(),
    });
    this.stage.formulas.node.before(this.tools);
    this.fit();
    this.stage.refresh();
  }

  countGesture() {
    this.hasMoved = false;
    this.model.set("gestures", this.model.get("gestures") + 1);
    this.model.save_changes();
  }

  // Python, or another view, has changed the scene. Or a callback has failed.
  follow({ changed, by, error }) {
    if (error) setText(this.message, error);
    else if (changed !== this.stage.name) this.mount(changed);
    else if (by !== this.transport.view) this.stage.refresh();
  }

  // The request is given up, and the picture goes back to Python's state.
  fail(error, request) {
    if (error.name === "AbortError") return;
    setText(this.message, error.message);
    this.stage.queue.answered();
    if (request.control) this.stage.refresh();
  }

  lose() {
    this.stage.letGo();
    this.transport.close();
    this.node.classList.add("cv-lost");
    this.stage.node.classList.add("cv-offline");
    this.stage.node.inert = true;
  }

  followTheme() {
    const { color } = getComputedStyle(this.node);
    if (color && isLight(color) !== this.stage.look.dark) this.stage.setLook({ dark: isLight(color) });
  }

  fit() {
    this.followTheme();
    const width = this.node.clientWidth;
    if (!width) return;
    const root = this.node.getRootNode();
    if (root instanceof ShadowRoot) this.ownStyle ??= this.node.appendChild(element("style", {}, this.library.style + plotlyStyle()));
    const nColumns = this.stage.frame?.grid?.columns.length ?? 1;
    const wanted = FIGURE_WIDTHS[Math.min(nColumns, FIGURE_WIDTHS.length) - 1];
    const rail = width >= LEAST_SCALES.beside * (wanted + RAIL_WIDTH) ? "beside" : "below";
    const height = this.model.get("height") ?? clamp(Math.round(width / 2), ...HEIGHTS[rail]);
    const scale = Math.min(width / (rail === "beside" ? wanted + RAIL_WIDTH : wanted), height / FIGURE_HEIGHT);
    this.node.dataset.rail = rail;
    this.node.style.setProperty("--height", `${height}px`);
    const typeScale = clamp(Math.floor(20 * scale) / 20, LEAST_SCALES[rail], 1);
    this.stage.setLook({ typeScale });
  }
}

// Plotly puts its rules in the page's head, which does not reach into a shadow root.
function plotlyStyle() {
  const { cssRules } = document.getElementById("plotly.js-style-global").sheet;
  return [...cssRules].map((rule) => rule.cssText).join("");
}

// A canvas reads every way of writing a colour.
function isLight(colour) {
  const canvas = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { fillStyle: colour });
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  return red + green + blue > 384;
}
