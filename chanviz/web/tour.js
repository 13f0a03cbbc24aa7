// The keys that move through a tour. They press its buttons, one press for each run of the page.

const ARROWS = { ArrowLeft: "back", ArrowRight: "next" };
const PRESENTER_KEYS = { PageUp: "back", PageDown: "next" };
const KEEPS_ALL = "textarea, [role=dialog], [role=menu], [role=listbox]";
const KEEPS_ARROWS = "input, [role=radio]";

const buttonOf = (name) => document.querySelector(`.st-key-tour-${name} button`);

export class TourKeys {
  waiting = [];
  isPressed = false;

  get isTouring() {
    return Boolean(buttonOf("next"));
  }

  // Whether the key was the tour's.
  hear(event) {
    const { target, key } = event;
    if (!this.isTouring || event.defaultPrevented || event.altKey || event.metaKey || target.closest(KEEPS_ALL)) return false;
    const name = PRESENTER_KEYS[key] ?? (target.closest(KEEPS_ARROWS) ? null : ARROWS[key]);
    if (!name) return false;
    event.preventDefault();
    if (!(event.repeat && this.waiting.length)) this.waiting.push(name);
    return true;
  }

  pressNext() {
    while (!this.isPressed && this.waiting.length) {
      const button = buttonOf(this.waiting.shift());
      this.isPressed = Boolean(button && !button.disabled);
      button?.click();
    }
  }

  pageHasRun() {
    this.isPressed = false;
    this.pressNext();
  }
}
