// A tour's text and question. Python has made the HTML safe, and checks the answer.
//
// Streamlit's own element for HTML would take the MathML out.

import { element } from "./dom.js";

const drawn = new WeakMap();

function asked({ html, choices, unit }, send) {
  const node = element("div", { className: "cv-question" }, element("div", { innerHTML: html }));
  const buttons = choices.map((innerHTML, choice) => element("button", { innerHTML, onclick: () => send({ choice }) }));
  if (choices.length) node.append(element("div", { className: "cv-choices" }, ...buttons));
  if (unit === null) return node;
  const input = element("input", { ariaLabel: "Your answer", placeholder: "Your answer", maxLength: 40, autocomplete: "off" });
  const check = () => send({ typed: input.value });
  input.onkeydown = ({ key }) => key === "Enter" && check();
  const problem = element("span", { role: "alert" });
  node.append(element("div", { className: "cv-choices" }, input, unit, element("button", { onclick: check }, "Check"), problem));
  return node;
}

function parts({ at, heading, place, verdict, html, question, notes }, setStateValue) {
  const send = (answer) => setStateValue("message", { ...answer, at, time: performance.now() });
  return [
    place && element("header", {}, heading && element("h2", {}, heading), element("span", {}, place)),
    verdict && element("p", { className: `cv-verdict ${verdict.kind}`, role: "status", innerHTML: verdict.html }),
    html && element("div", { className: "cv-told", innerHTML: html }),
    question && asked(question, send),
    notes && element("aside", { ariaLabel: "Speaker’s notes", innerHTML: notes }),
  ].filter(Boolean);
}

export function mount({ parentElement: parent, data: { problem, ...data }, setStateValue }) {
  const node = parent.querySelector(".cv-prose") ?? parent.appendChild(element("div", { className: "cv-prose" }));
  // A drag runs the page again, and must not wipe what has been typed.
  const text = JSON.stringify(data);
  if (drawn.get(node) !== text) node.replaceChildren(...parts(data, setStateValue));
  drawn.set(node, text);
  node.classList.toggle("cv-slide", Boolean(data.is_slide));
  node.querySelector("[role=alert]")?.replaceChildren(problem ?? "");
}
