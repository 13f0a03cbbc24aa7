// A text with a button that copies it.

import { element, setText } from "./dom.js";

export function mount({ parentElement: parent, data }) {
  const code = element("code", {}, data.text);
  const status = element("span", { role: "status" });
  // `navigator.clipboard` exists only under HTTPS; copying a selection works everywhere.
  const onclick = () => {
    getSelection().selectAllChildren(code);
    setText(status, document.execCommand("copy") ? "Copied." : "Press Ctrl+C or ⌘C to copy it.");
  };
  const text = element("pre", { tabIndex: 0 }, code);
  parent.querySelector(".cv-copy")?.remove();
  parent.append(element("div", { className: "cv-copy" }, text, element("button", { onclick }, data.label), status));
}
