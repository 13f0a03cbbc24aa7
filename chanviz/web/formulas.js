// The formulas under the figures. Python sends each line as MathML, in two aligned halves.

import { element, reconcile, setText } from "./dom.js";

export class Formulas {
  views = new Map();
  node = element("div", { className: "cv-formulas" });

  show({ formulas }) {
    if (formulas === this.formulas) return;
    this.formulas = formulas;
    const items = formulas.map((formula, name) => ({ name, ...formula }));
    reconcile(this.views, items, this.node, () => new FormulaView());
    for (const item of items) this.views.get(item.name).show(item);
  }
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
      // Users' text never goes into a formula, only into its caption.
      if (cell.markup !== markup) cell.node.innerHTML = cell.markup = markup;
    }
  }
}
