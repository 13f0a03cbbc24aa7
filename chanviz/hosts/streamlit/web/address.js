// Keeps the browser's address and the stage in step.
//
// Only this module writes the address, from the link that comes with each frame. An address that it
// did not write, as after Back, goes to Python in the stage's own queue, behind the gestures before it.

const STREAMLIT_OPTIONS = ["embed", "embed_options"];

// Each run of a page makes Streamlit add that page to the history, unless the address names it. A run
// that Back has overtaken would so undo the Back. Until the viewer follows a link, such entries are refused.
let mayChangePage = true;

addEventListener("popstate", () => (mayChangePage = false));
for (const event of ["pointerdown", "click", "keydown"]) {
  addEventListener(event, ({ target }) => (mayChangePage ||= Boolean(target.closest?.("a, [role=menuitem]"))), true);
}
window.navigation?.addEventListener("navigate", (event) => {
  const { sameDocument, url } = event.destination;
  const isOtherPage = event.navigationType === "push" && sameDocument && new URL(url).pathname !== location.pathname;
  if (isOtherPage && !mayChangePage) event.preventDefault();
});

export class Address {
  constructor(stage) {
    this.stage = stage;
    this.path = new URL(stage.name, location.href).pathname;
    this.known = null;
  }

  // After Back to another lesson, this stage lives on until that lesson's page has run.
  get isHere() {
    return location.pathname === this.path;
  }

  follow() {
    if (this.isHere && location.search === this.known) return;
    this.known = null;
    this.stage.letGo();
    if (!this.isHere) return;
    this.known = location.search;
    this.stage.send({ link: location.search.slice(1), final: true });
  }

  // An address that was opened is rewritten in its usual form, in the same entry of the history.
  onFrame(frame, request) {
    if (request.link === location.search.slice(1)) this.write(frame.opened, "replaceState");
  }

  onRest(frame) {
    this.write(frame.link, "pushState");
  }

  write(link, method) {
    if (!this.isHere || location.search !== this.known) return;
    const address = addressOf(this.path, link);
    if (address.search !== location.search) history[method](null, "", address);
    this.known = location.search;
  }

  // Streamlit opens the page that the address names, as it does after Back.
  leaveFor(link) {
    const [lesson, query = ""] = link.split("?");
    mayChangePage = true;
    history.pushState(null, "", addressOf(lesson, query));
    dispatchEvent(new PopStateEvent("popstate"));
  }
}

function addressOf(path, query) {
  const kept = [...new URLSearchParams(location.search)].filter(([name]) => STREAMLIT_OPTIONS.includes(name));
  const address = new URL(path, location.href);
  address.search = [query, new URLSearchParams(kept).toString()].filter(Boolean).join("&");
  return address;
}
