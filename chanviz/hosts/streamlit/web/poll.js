// The presenter's panel of an open poll, beside the figures.

import { element, setText } from "./dom.js";

const STORED = "chanviz-polls";

// By lesson, the token of the visit that holds a poll. It is stored only while the page reloads, so a
// copy of the tab does not get it.
const holders = {};
try {
  Object.assign(holders, JSON.parse(sessionStorage.getItem(STORED)));
  sessionStorage.removeItem(STORED);
  addEventListener("pagehide", () => sessionStorage.setItem(STORED, JSON.stringify(holders)));
  addEventListener("pageshow", () => sessionStorage.removeItem(STORED));
} catch {
  // A frame on another site may have no storage. The counts so far are still in the link.
}

export class PollPanel {
  constructor(stage) {
    this.stage = stage;
    const button = (order, label) => {
      const onclick = () => {
        stage.letGo();
        stage.commit("poll", [], { poll: order });
      };
      const node = element("button", { onclick }, label);
      node.dataset.control = `poll-${order}`;
      return node;
    };
    this.question = element("h2", { dir: "auto" });
    this.qr = element("div", { className: "cv-qr", role: "img", ariaLabel: "A QR code of the address below" });
    this.address = element("a", { target: "_blank" });
    this.votes = element("output", { ariaLive: "off" });
    this.aside = element("p", {}, "The picture shows other counts. ", button("show", "Show the votes"));
    const buttons = element("div", {}, button("clear", "Clear the votes"), button("close", "Close the poll"));
    const parts = [this.question, this.qr, this.address, this.votes, this.aside, buttons];
    this.node = element("aside", { className: "cv-poll", ariaLabel: "Ask the class" }, ...parts);
  }

  get holder() {
    return holders[this.stage.name];
  }

  show(poll, token) {
    holders[this.stage.name] = poll && token;
    if (!poll) return this.node.remove();
    if (!this.node.isConnected) this.stage.figures.before(this.node);
    if (this.address.getAttribute("href") !== poll.address) {
      this.address.href = poll.address;
      // A line may break before a slash. A browser supplies http:// by itself.
      const parts = poll.address.replace(/^https?:\/\//, "").split(/(?=\/v\/[a-z]+$)/);
      this.address.replaceChildren(...parts.map((part) => element("span", {}, part)));
      this.qr.innerHTML = poll.qr; // only paths, which the server drew
    }
    setText(this.question, poll.question);
    setText(this.votes, `${poll.n_votes} ${poll.n_votes === 1 ? "vote" : "votes"}`);
    this.aside.hidden = poll.is_shown;
  }
}
