// The fields above the figures, and the panels and further settings that open from there.

import { closeOnEscape, element, reconcile, setText, TypedBox } from "./dom.js";

export class Toolbar {
  constructor(stage) {
    this.stage = stage;
    this.groups = Object.fromEntries(
      ["fields", "panels", "settings"].map((kind) => [kind, { views: new Map(), node: element("div", { className: `cv-${kind}` }) }]),
    );
    const popover = (className, kind, text) => {
      const summary = element("summary", {}, text);
      const details = element("details", { className, name: `popover ${stage.id}` }, summary, this.groups[kind].node);
      closeOnEscape(details);
      return details;
    };
    this.panels = popover("cv-panel-menu", "panels", "Panels");
    this.more = popover("cv-more", "settings", "More settings");
    // A form keeps its radio buttons apart from another stage's. Without autocomplete, the browser
    // puts no old values back after Back.
    const form = { autocomplete: "off", noValidate: true, onsubmit: (event) => event.preventDefault() };
    this.node = element("form", { className: "cv-toolbar", hidden: true, ...form }, this.groups.fields.node, this.panels, this.more);
  }

  show({ toolbar, refused }) {
    const ticks = toolbar.panels.slice(1);
    setText(this.panels.firstChild, `Panels ${ticks.filter(({ value }) => value === "true").length} of ${ticks.length}`);
    this.node.hidden = Object.values(toolbar).every((fields) => !fields.length);
    this.panels.hidden = !ticks.length;
    this.more.hidden = !toolbar.settings.length;
    for (const [kind, { views, node }] of Object.entries(this.groups)) {
      // One name may stand for a menu in one view and for a box in another.
      const items = toolbar[kind].map((field) => ({ name: `${field.name} ${field.kind}`, field }));
      reconcile(views, items, node, ({ field }) => new VIEWS[field.kind](this.stage, field));
      for (const { name, field } of items) views.get(name).show(field, field.name === refused);
    }
  }
}

// All but the value, which is what a drag changes.
const looksOf = (field) => JSON.stringify({ ...field, value: null });

class FieldView {
  constructor(stage, { name }, input, tag = "label") {
    Object.assign(this, { stage, name, input });
    this.label = element("span");
    this.node = element(tag, { className: "cv-field" }, this.label, input);
    input.dataset.control = name;
  }

  // What the viewer has chosen stays until Python has answered it.
  show(field, isRefused) {
    if (field !== this.field && looksOf(field) !== looksOf(this.field)) {
      setText(this.label, field.label);
      this.node.title = field.help;
      this.prepare?.(field);
    }
    this.field = field;
    if (!this.stage.awaits(this.name)) this.display(field.value, isRefused);
  }

  enter(text) {
    this.stage.enter(this.name, text);
  }

  hasOptions({ options }) {
    return JSON.stringify(options) === JSON.stringify(this.field?.options);
  }
}

class MenuView extends FieldView {
  constructor(stage, field) {
    super(stage, field, element("select"));
    this.input.onchange = () => this.enter(this.input.value);
  }

  prepare(field) {
    this.input.ariaLabel = field.label;
    if (this.hasOptions(field) && field.placeholder === this.field.placeholder) return;
    const none = element("option", { disabled: true, hidden: true, value: "\0" }, field.placeholder);
    this.input.replaceChildren(none, ...field.options.map(([value, text]) => element("option", { value }, text)));
  }

  display(value) {
    const index = 1 + this.field.options.findIndex(([key]) => key === value);
    if (this.input.selectedIndex !== index) this.input.selectedIndex = index;
  }
}

class SwitchView extends FieldView {
  constructor(stage, field) {
    super(stage, field, element("div", { className: "cv-switch", role: "radiogroup" }), "div");
    this.input.onchange = ({ target }) => this.enter(target.value);
  }

  prepare(field) {
    this.input.ariaLabel = field.label;
    if (this.hasOptions(field)) return;
    const radio = (value) => element("input", { type: "radio", name: `switch ${this.name}`, value });
    this.input.replaceChildren(...field.options.map(([value, text]) => element("label", {}, radio(value), text)));
  }

  display(value) {
    for (const radio of this.input.querySelectorAll("input")) radio.checked = radio.value === value;
  }
}

class ToggleView extends FieldView {
  constructor(stage, field) {
    super(stage, field, element("input", { type: "checkbox" }));
    this.node.classList.add("cv-toggle");
    this.input.onchange = () => this.enter(String(this.input.checked));
  }

  display(value) {
    this.input.checked = value === "true";
  }
}

class BoxView extends FieldView {
  constructor(stage, field) {
    super(stage, field, element("input", { type: field.kind, spellcheck: false }));
    this.box = new TypedBox(this.input, () => this.enter(this.input.value));
  }

  prepare({ placeholder, limits }) {
    this.input.placeholder = placeholder;
    if (limits) [this.input.min, this.input.max, this.input.step] = limits;
  }

  // A refused text stays, to be corrected.
  display(value, isRefused) {
    this.input.ariaInvalid = isRefused;
    if (!isRefused) this.box.show(value);
  }
}

// The list is a popover, since the row of fields would clip it.
class TicksView extends FieldView {
  constructor(stage, field) {
    super(stage, field, element("button", { type: "button" }), "div");
    this.boxes = element("div", { role: "group", onchange: () => this.send() });
    const setAll = (text, checked) => element("button", { type: "button", onclick: () => this.tickAll(checked) }, text);
    const list = element("div", { className: "cv-ticks", popover: "auto" }, setAll("All", true), setAll("None", false), this.boxes);
    list.onbeforetoggle = () => {
      const { left, bottom } = this.input.getBoundingClientRect();
      list.style.cssText = `--left: ${left}px; --top: ${bottom}px`;
      this.isCleared = false;
      this.show(this.field);
    };
    // Escape closes the list, and the host must not also act on it.
    this.node.onkeydown = (event) => {
      if (event.key === "Escape" && list.matches(":popover-open")) event.stopPropagation();
    };
    this.input.popoverTargetElement = list;
    this.node.append(list);
  }

  get inputs() {
    return [...this.boxes.querySelectorAll("input")];
  }

  // With none ticked there is nothing to show yet, so Python hears only the next tick.
  tickAll(checked) {
    for (const input of this.inputs) input.checked = checked;
    if (checked) this.send();
    else this.isCleared = true;
  }

  send() {
    this.isCleared = false;
    this.enter(this.inputs.flatMap(({ checked }, place) => (checked ? [place] : [])).join());
  }

  prepare(field) {
    this.boxes.ariaLabel = field.label;
    if (this.hasOptions(field)) return;
    const tick = (text) => element("label", { className: "cv-toggle" }, element("span", {}, text), element("input", { type: "checkbox" }));
    this.boxes.replaceChildren(...field.options.map(tick));
  }

  // Refused ticks stay, to be completed, and so does None.
  display(value, isRefused) {
    const { label, options } = this.field;
    const ticked = options.filter((_, place) => value[place]);
    setText(this.input, ticked.length > 2 ? `${ticked.length} of ${options.length}` : ticked.join(", ") || "Choose");
    this.input.ariaLabel = `${label}: ${this.input.textContent}`;
    if (!isRefused && !this.isCleared) this.inputs.forEach((input, place) => (input.checked = value[place]));
  }
}

const VIEWS = { ticks: TicksView, menu: MenuView, switch: SwitchView, toggle: ToggleView, text: BoxView, number: BoxView };
