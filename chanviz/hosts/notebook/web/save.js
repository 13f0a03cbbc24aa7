// The Save menu. Python lists its files when it is opened, and makes each when it is asked for.

import { closeOnEscape, element } from "./dom.js";

export function saveMenu(kernel, onError) {
  const list = element("div");
  const menu = element("details", { className: "cv-save" }, element("summary", {}, "Save"), list);
  const button = ([label, name]) => {
    const save = async () => {
      menu.open = false;
      const href = URL.createObjectURL(new Blob([await kernel.ask("file", { name })]));
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    };
    return element("button", { onclick: () => save().catch(onError) }, label);
  };
  const fill = async () => {
    list.replaceChildren();
    if (!menu.open) return;
    const { heading, files, footnote } = await kernel.json("files");
    list.replaceChildren(element("p", {}, heading), ...files.map(button), element("p", {}, footnote));
  };
  menu.ontoggle = () => fill().catch(onError);
  closeOnEscape(menu);
  return menu;
}
