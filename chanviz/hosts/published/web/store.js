// The page's compressed contents: Plotly, and each stop's frames with the parts that they first use.

async function unpacked(id) {
  const packed = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < packed.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// The pages of a site have loaded it from a file that they share.
export async function loadPlotly() {
  if (!window.Plotly) document.head.append(Object.assign(document.createElement("script"), { text: await unpacked("plotly") }));
  return window.Plotly;
}

export class Store {
  parts = [];
  whole = new Map();
  recordings = [];

  // A recording may use the parts of those before it.
  recording(number) {
    this.recordings[number] ??= Promise.all([unpacked(`frames-${number}`), number && this.recording(number - 1)]).then(([text]) => {
      const { parts, ...recording } = JSON.parse(text);
      this.parts = this.parts.concat(parts);
      return recording;
    });
    return this.recordings[number];
  }

  // A stored part is always the same object, by which the stage sees what has not changed.
  expanded = (part) => {
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(this.expanded);
    if (!("$" in part)) return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, this.expanded(value)]));
    if (!this.whole.has(part.$)) this.whole.set(part.$, this.expanded(this.parts[part.$]));
    return this.whole.get(part.$);
  };
}
