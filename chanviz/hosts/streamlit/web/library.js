// Plotly and the style sheet, loaded once for the stage and the printer.

import { element } from "./dom.js";

let library;

function load(tag, properties) {
  return new Promise((onload, onerror) => document.head.append(element(tag, { ...properties, onload, onerror })));
}

export function loadLibrary(folder) {
  library ??= Promise.all([
    load("script", { src: new URL("plotly.js", folder) }),
    load("link", { rel: "stylesheet", href: new URL("stage.css", folder) }),
  ]).then(() => window.Plotly);
  return library;
}
