// The main formula, and the others under the figures. Python sends each line as MathML, in two aligned halves.

import { element, reconcile, setText } from "./dom.js";

const SMALLEST = 0.7; // a formula that is still too wide scrolls

export class Formulas {
  views = [new Map(), new Map()];
  main = element("div", { className: "cv-main-formula" });
  node = element("div", { className: "cv-formulas" });

  constructor() {
    this.observer = new IntersectionObserver((changes) => {
      this.areOthersInView = changes.at(-1).isIntersecting;
      if (this.frame) this.show(this.frame);
    });
    this.observer.observe(this.node);
  }

  dispose() {
    this.observer.disconnect();
  }

  // MathML is slow to lay out, so formulas that are out of view wait for the end of a drag.
  show(frame) {
    this.frame = frame;
    const items = frame.formulas.map((formula, name) => ({ name, ...formula }));
    showAll(this.views[0], this.main, items.slice(0, 1));
    if (frame.final || this.areOthersInView) showAll(this.views[1], this.node, items.slice(1));
  }

  // The main formula's type shrinks to the width of its column.
  fit() {
    const lines = this.views[0].get(0)?.lines;
    if (!lines?.clientWidth) return;
    lines.style.setProperty("--fit", 1);
    const share = lines.clientWidth / lines.scrollWidth;
    if (share < 1) lines.style.setProperty("--fit", Math.max(SMALLEST, 0.97 * share));
  }
}

function showAll(views, node, items) {
  reconcile(views, items, node, () => new FormulaView());
  for (const item of items) views.get(item.name).show(item);
}

class FormulaView {
  cells = new Map();
  lines = element("div", { tabIndex: 0 });
  caption = element("p");
  node = element("div", { className: "cv-formula" }, this.lines, this.caption);

  show({ cells, caption }) {
    setText(this.caption, caption);
    const items = cells.map((markup, name) => ({ name, markup }));
    reconcile(this.cells, items, this.lines, () => ({ node: element("span") }));
    for (const { name, markup } of items) {
      const cell = this.cells.get(name);
      // Python has escaped any text of the user's in the markup.
      if (cell.markup !== markup) cell.node.innerHTML = cell.markup = markup;
    }
  }
}
