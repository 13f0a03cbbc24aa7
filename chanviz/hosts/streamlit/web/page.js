// The stage on a Streamlit page: its socket, its size, the address and the page's reruns.

import { Address } from "./address.js";
import { clamp } from "./dom.js";
import * as keys from "./keys.js";
import { loadLibrary } from "./library.js";
import { PollPanel } from "./poll.js";
import { SocketTransport } from "./socket.js";
import { Stage } from "./stage.js";

const PRESENTED_SIZE = [1120, 630]; // the window whose type a larger one enlarges
const NARROW_WIDTHS = [720, 1060]; // below the first, the figures are stacked
const HEIGHTS = [460, 960]; // of the toolbar and the figures, unless they may fill the window
const RERUN_DELAY_MS = 50;
const DIALOG_FIELDS = "[role=dialog] :is(textarea, input:read-write):not([role=combobox])";

const pages = new WeakMap();
let current, lastLesson;

// Votes make new revisions too, but these need no rerun and no entry in the history.
const lastChangeIn = (frame) => frame.poll?.since ?? frame.revision;

addEventListener("popstate", () => current?.address.follow());
document.addEventListener("keydown", (event) => {
  if (!keys.hear(event)) return;
  current?.stage.letGo();
  current?.pressKeys();
});

// Streamlit takes a field's text when it loses the focus, and Escape would close its dialog first.
addEventListener("keydown", ({ key, target }) => key === "Escape" && target.matches(DIALOG_FIELDS) && target.blur(), true);

// Streamlit calls this after every run of the page, and when the theme changes.
export function mount(component, folder) {
  const parent = component.parentElement;
  if (!parent.isConnected) return undefined;
  if (!pages.has(parent)) pages.set(parent, new Page(component, folder));
  const page = (current = pages.get(parent));
  page.follow(component);
  return () => {
    page.dispose();
    pages.delete(parent);
    if (current === page) current = null;
  };
}

class Page {
  constructor({ parentElement: parent, data }, folder) {
    this.main = parent.closest("[data-testid=stMainBlockContainer]");
    this.transport = new SocketTransport(new URL("../socket", folder).href.replace(/^http/, "ws"), {
      greeting: () => [this.data.token, this.poll.holder].filter(Boolean).join(" "),
      onNews: () => this.askForVotes(),
      onExpired: () => this.askForRerun(), // a restarted server opens the lesson from the link
    });
    this.stage = new Stage(parent, {
      name: data.lesson,
      transport: this.transport,
      library: loadLibrary(folder),
      onFrame: (frame, request) => {
        this.answered = request;
        this.address.onFrame(frame, request);
        this.poll.show(frame.poll, this.data.token);
      },
      onRest: (frame) => this.rest(frame),
      isHostSettled: (frame) => this.shows(frame),
    });
    this.address = new Address(this.stage);
    this.poll = new PollPanel(this.stage);

    this.listening = new AbortController();
    const { signal } = this.listening;
    // Playing ends before anything else on the page is used, so that it finds the current state.
    const stopForOthers = ({ target }) => this.stage.node.contains(target) || this.stage.stopPlaying?.();
    for (const event of ["pointerdown", "focusin"]) document.addEventListener(event, stopForOthers, { signal });
    addEventListener("resize", () => this.fit(), { signal });
    // After a drag the arrow keys belong to the tour again.
    this.stage.node.onpointerup = ({ target }) => keys.isTouring() && target.matches("[data-handle]") && target.blur();
    this.observer = new ResizeObserver(() => this.fit());
    this.observer.observe(this.main);

    // Streamlit keeps the scroll position when a button leads to another lesson.
    if (lastLesson && lastLesson !== data.lesson) this.main.closest("[data-testid=stMain]").scrollTop = 0;
    lastLesson = data.lesson;
  }

  dispose() {
    clearTimeout(this.rerun);
    this.listening.abort();
    this.observer.disconnect();
    this.stage.dispose();
  }

  follow({ data, setStateValue }) {
    const before = this.data;
    this.data = data;
    this.askForRerun = () => setStateValue("rerun", performance.now());
    const [red, green, blue] = getComputedStyle(this.main).color.match(/[\d.]+/g).map(Number);
    this.stage.setLook({ dark: red + green + blue > 384 });
    this.fit();
    if (data.options !== before?.options) keys.pressIsAnswered();
    if (data.destination) {
      if (data.destination !== before?.destination && this.address.isHere) this.address.leaveFor(data.destination);
    } else {
      const isNewSession = data.token !== before?.token;
      if (isNewSession) this.address.known = this.restedAt = null;
      if (isNewSession && before) this.transport.reconnect();
      this.address.follow();
      if (!isNewSession && data.revision > (this.stage.frame?.revision ?? before.revision)) this.stage.refresh();
    }
    this.stage.markSettled();
    this.pressKeys();
  }

  // Any request brings the new votes. During a drag the last draft is repeated, so that it stays.
  askForVotes() {
    if (this.stage.isBusy || !this.answered) return;
    if (this.answered.final) this.stage.refresh();
    else this.stage.preview(this.answered.control, this.answered.values);
  }

  shows(frame) {
    const isCurrent = lastChangeIn(frame) <= this.data.revision && this.data.revision <= frame.revision;
    return isCurrent && !this.data.destination && this.address.isHere;
  }

  pressKeys() {
    if (this.stage.isAtRest && this.shows(this.stage.frame)) keys.pressNext();
  }

  // A rerun brings the explanation and the page's tools up to date. It waits a moment, so as not to
  // slow the picture down, and quick changes share one.
  rest(frame) {
    if (frame.poll && lastChangeIn(frame) <= this.restedAt) this.address.write(frame.link, "replaceState");
    else this.address.onRest(frame);
    this.restedAt = frame.revision;
    this.pressKeys();
    clearTimeout(this.rerun);
    this.rerun = setTimeout(() => {
      if (lastChangeIn(frame) > this.data.revision && this.address.isHere) this.askForRerun();
    }, RERUN_DELAY_MS);
  }

  // The stage takes the height that the page leaves it, and sizes its type to the window.
  fit() {
    const { node } = this.stage;
    if (!node.isConnected || !this.data) return;
    const room = Math.min(innerWidth / PRESENTED_SIZE[0], innerHeight / PRESENTED_SIZE[1]);
    const isNarrow = NARROW_WIDTHS[0] < innerWidth && innerWidth < NARROW_WIDTHS[1];
    const wanted = isNarrow ? innerWidth / NARROW_WIDTHS[1] : this.data.present ? Math.max(room, 1) : 1;
    const typeScale = clamp(Math.floor(wanted * 10) / 10, 0.7, 4);
    this.main.style.setProperty("--type-scale", typeScale);
    const top = node.getBoundingClientRect().top - this.main.getBoundingClientRect().top;
    const most = this.data.fills_window ? innerHeight : clamp(0.53 * innerWidth, 540, HEIGHTS[1]);
    const height = Math.round(clamp(innerHeight - top - 12, HEIGHTS[0] * Math.min(typeScale, 1), most));
    this.stage.setLook({ typeScale, height });
  }
}
