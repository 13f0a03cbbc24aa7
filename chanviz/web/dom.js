// Making and updating elements. Text is always set as text.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Keeps `views`, a Map by name, in step with `items`. Nodes that stay are not touched, so they
// keep the focus and the pointer.
export function reconcile(views, items, parent, create) {
  const names = new Set(items.map((item) => item.name));
  for (const [name, view] of views) {
    if (names.has(name)) continue;
    view.dispose?.();
    view.node.remove();
    views.delete(name);
  }
  items.forEach((item, index) => {
    if (!views.has(item.name)) views.set(item.name, create(item));
    const { node } = views.get(item.name);
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
}

// The key is used up, so that the host does not also act on it.
export function closeOnEscape(details) {
  details.onkeydown = (event) => {
    if (event.key !== "Escape" || !details.open) return;
    event.preventDefault();
    details.open = false;
    details.querySelector("summary").focus();
  };
}

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// An input that commits on Enter, on leaving it and on its arrows. A frame never overwrites typing.
export class TypedBox {
  isEdited = false;

  constructor(input, commit) {
    this.input = input;
    const finish = () => {
      if (!this.isEdited) return;
      this.isEdited = false;
      commit();
    };
    const on = (events, listener) => events.split(" ").forEach((event) => input.addEventListener(event, listener));
    on("input", () => (this.isEdited = true));
    on("change blur", finish);
    on("keydown", ({ key }) => key === "Enter" && finish());
    on("focus", () => (this.isFresh = true));
    on("pointerup beforeinput", () => (this.isFresh = false));
  }

  show(text) {
    if (this.isEdited || this.input.value === text) return;
    this.input.value = text;
    // Tab selects a box's text, so that typing replaces it. A new text must not undo that.
    if (this.isFresh && this.input.matches(":focus")) this.input.select();
  }
}
