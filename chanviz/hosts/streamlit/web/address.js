// Keeps the browser's address and the stage in step.
//
// Only this module writes the address, from the link that comes with each frame. An address that it
// did not write, as after Back, goes to Python in the stage's own queue, behind the gestures before it.
// A value that is too long for an address stays in that entry of the history, for Back and a reload.

const MOST_IN_ADDRESS = 6006; // these two are those of engine/links.py
const LEFT_OUT = "in-the-scene-file";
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
    if (this.isHere && wholeSearch() === this.known) return;
    this.known = null;
    this.stage.letGo();
    if (!this.isHere) return;
    this.known = wholeSearch();
    this.stage.send({ link: this.known.slice(1), final: true });
  }

  // An address that was opened is rewritten in its usual form, in the same entry of the history.
  onFrame(frame, request) {
    if (request.link === wholeSearch().slice(1)) this.write(frame.opened, "replaceState");
  }

  onRest(frame) {
    this.write(frame.link, "pushState");
  }

  write(link, method) {
    if (!this.isHere || wholeSearch() !== this.known) return;
    const address = addressOf(this.path, link);
    if (address.search !== wholeSearch()) enter(method, address);
    this.known = wholeSearch();
  }

  // Streamlit opens the page that the address names, as it does after Back.
  leaveFor(link) {
    const [lesson, query = ""] = link.split("?");
    mayChangePage = true;
    enter("pushState", addressOf(lesson, query));
    dispatchEvent(new PopStateEvent("popstate"));
  }
}

function wholeSearch() {
  return history.state?.wholeSearch ?? location.search;
}

function enter(method, address) {
  const state = { wholeSearch: address.search };
  const long = [...address.searchParams].filter(([, value]) => value.length > MOST_IN_ADDRESS);
  for (const [name] of long) address.searchParams.set(name, LEFT_OUT);
  history[method](long.length ? state : null, "", address);
}

function addressOf(path, query) {
  const kept = [...new URLSearchParams(location.search)].filter(([name]) => STREAMLIT_OPTIONS.includes(name));
  const address = new URL(path, location.href);
  address.search = [query, new URLSearchParams(kept).toString()].filter(Boolean).join("&");
  return address;
}
