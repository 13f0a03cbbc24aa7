// A question's choices or its box for a number. Python has worked out what is right, and what to say.

import { element } from "./dom.js";

function verdict({ is_right: isRight, html }) {
  return element("div", { className: isRight ? "right" : "wrong", role: "status", innerHTML: html });
}

export class Question {
  // `onAnswer` gets an element that says whether the answer was right.
  constructor({ html, choices, number }, onAnswer) {
    this.node = element("form", {}, element("div", { className: "asked", innerHTML: html }));
    for (const choice of choices) {
      const onclick = () => onAnswer(verdict(choice.verdict));
      this.node.append(element("button", { type: "button", innerHTML: choice.html, onclick }));
    }
    if (!number) return;
    const input = element("input", { type: "number", step: "any", required: true, ariaLabel: "Your answer" });
    this.node.append(input, number.unit, element("button", {}, "Check"));
    // Not on submit, which a frame's sandbox may forbid.
    this.node.lastChild.onclick = (event) => {
      event.preventDefault();
      if (!input.reportValidity()) return;
      const isRight = number.low <= input.valueAsNumber && input.valueAsNumber <= number.high;
      onAnswer(verdict(isRight ? number.right : number.wrong));
    };
  }
}
