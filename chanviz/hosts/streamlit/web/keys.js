// A presenter's keys. They press the page's buttons, each press once the one before it is shown.
//
// The presses that wait are kept here and not in a stage, since a tour may change lesson.

const ARROWS = { ArrowLeft: "tour-back", ArrowRight: "tour-next" };
const PRESENTER_KEYS = { PageUp: "tour-back", PageDown: "tour-next", Escape: "tool-leave" };
const KEEPS_ALL = "textarea, [role=dialog], [role=menu], [role=listbox]";
const KEEPS_ARROWS = "input, select, [role=radio]";
const KEEPS_SPACE = ".cv-stage :is(button, input, select, summary), input, summary";
const OPENERS = ".st-key-tool-tour, .st-key-tour-steps, .st-key-tour-notes";

const buttonOf = (name) => document.querySelector(`.st-key-${name} button`);
const waiting = [];
let isPressed = false;

export const isTouring = () => Boolean(buttonOf("tour-next"));

function buttonFor({ key, target }) {
  if (key === " ") {
    // These buttons keep the focus after a click, and Space would press them again.
    const isOwn = target.closest(KEEPS_SPACE) || (target.closest("button") && !target.closest(OPENERS));
    return isOwn ? null : "tour-next";
  }
  return PRESENTER_KEYS[key] ?? (target.closest(KEEPS_ARROWS) ? null : ARROWS[key]);
}

// Whether the key was a presenter's.
export function hear(event) {
  if (event.defaultPrevented || event.altKey || event.metaKey || event.target.closest(KEEPS_ALL)) return false;
  const name = buttonFor(event);
  if (!name || !(buttonOf(name) || isPressed || waiting.length)) return false;
  event.preventDefault();
  if (!(event.repeat && waiting.length)) waiting.push(name);
  return true;
}

export function pressNext() {
  while (!isPressed && waiting.length) {
    const button = buttonOf(waiting.shift());
    isPressed = Boolean(button && !button.disabled);
    button?.click();
  }
}

export function pressIsAnswered() {
  isPressed = false;
}

// Back or Forward may overtake a press, which is then never answered.
addEventListener("popstate", ({ isTrusted }) => {
  if (!isTrusted) return;
  waiting.length = 0;
  isPressed = false;
});
