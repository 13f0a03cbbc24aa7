// What each widget carries, and a saved notebook may store: just enough to ask Python for the rest.

// Plotly, the stage's modules and their style by version, for all the widgets on the page.
const libraries = (globalThis[Symbol.for("chanviz libraries")] ??= new Map());

// Questions to Python. Every view of the widget hears each answer, so a question has a random id.
class Kernel {
  waiting = new Map();
  onNews = null;
  onLost = null;

  constructor(model) {
    this.model = model;
    this.hear = (message, buffers) => {
      if (!message.answers) return this.onNews?.(message);
      const question = this.waiting.get(message.answers);
      this.waiting.delete(message.answers);
      if (message.error) question?.reject(new Error(message.error));
      else question?.resolve(buffers[0]);
    };
    this.lose = () => {
      for (const { reject } of this.waiting.values()) reject(new DOMException("The kernel is gone.", "AbortError"));
      this.waiting.clear();
      this.onLost?.();
    };
    model.on("msg:custom", this.hear);
    model.on("comm_live_update", this.lose); // Jupyter's event for a restart
  }

  ask(kind, more = {}) {
    const id = Math.random().toString(36);
    return new Promise((resolve, reject) => {
      this.waiting.set(id, { resolve, reject });
      this.model.send({ kind, id, ...more });
    });
  }

  async json(kind, more) {
    return JSON.parse(new TextDecoder().decode(await this.ask(kind, more)));
  }

  close() {
    this.onLost = null;
    this.lose();
    this.model.off("msg:custom", this.hear);
    this.model.off("comm_live_update", this.lose);
  }
}

async function unpacked(packed) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { modules, style, plotly } = await new Response(stream).json();
  const addressOf = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const addresses = {};
  const linked = (name) => (addresses[name] ??= addressOf(modules[name].replace(/(?<=from ")\.\/([^"]+)/g, (_, other) => linked(other))));
  // This Plotly draws only scatter traces, so the notebook's own plots must not find it.
  const own = `const module = { exports: {} }, theirs = window.Plotly;\n${plotly}\nwindow.Plotly = theirs; export default module.exports;`;
  const [{ View }, { default: Plotly }] = await Promise.all([import(linked("view.js")), import(addressOf(own))]);
  document.head.append(Object.assign(document.createElement("style"), { textContent: style }));
  return { View, Plotly, style };
}

// If the widget that is fetching it goes away, the next one fetches it.
async function libraryOf(kernel, version) {
  const others = await libraries.get(version)?.catch(() => null);
  if (others) return others;
  if (!libraries.has(version)) {
    libraries.set(version, kernel.ask("library").then(unpacked));
    libraries.get(version).catch(() => libraries.delete(version));
  }
  return libraries.get(version);
}

// Until Python answers, which in a saved notebook it never does, the still picture below is shown.
function render({ model, el }) {
  const kernel = new Kernel(model);
  const shown = kernel.json("hello").then(async (about) => {
    const library = await libraryOf(kernel, about.version);
    return new library.View(el, { model, kernel, library, ...(await kernel.json("hello")) });
  });
  shown.catch((error) => error.name === "AbortError" || (el.textContent = `chanviz could not start: ${error.message}`));
  return () => {
    kernel.close();
    shown.then((view) => view.dispose()).catch(() => {});
  };
}

export default { render };
