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

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
