// The export dialog's preview and downloads. Pictures are drawn here, so the server needs no browser.

import { element, setText } from "./dom.js";
import { loadLibrary } from "./library.js";

export async function mount({ parentElement: parent, data }, folder) {
  const Plotly = await loadLibrary(folder);
  const drawn = (json, format, scale) => {
    const figure = JSON.parse(json);
    return Plotly.toImage(figure, { width: figure.layout.width, height: figure.layout.height, format, scale });
  };
  const blobOf = async (address) => (await fetch(await address)).blob();
  const status = element("span", { role: "status" });

  // The server sends a figure for each frame and gets its picture back; then it sends the file.
  const fromServer = (kind) =>
    new Promise((resolve, reject) => {
      const socket = new WebSocket(new URL("../export", folder).href.replace(/^http/, "ws"));
      let count = 0;
      socket.onopen = () => socket.send(JSON.stringify({ token: data.token, kind, look: data.look }));
      socket.onclose = ({ reason }) => reject(new Error(reason || "The connection was lost."));
      socket.onmessage = async ({ data: message }) => {
        if (message instanceof Blob) return resolve(message);
        if (!status.isConnected) return socket.close();
        setText(status, `Drawing frame ${++count} of ${data.n_frames}…`);
        socket.send(await blobOf(drawn(message, "png", data.film_scale)));
      };
    });

  const makers = {
    png: () => blobOf(drawn(data.figure, "png", data.png_scale)),
    svg: () => blobOf(drawn(data.figure, "svg", data.vector_scale)),
    html: () => fromServer("html"),
    ...(data.n_frames && { gif: () => fromServer("gif") }),
  };
  const buttons = Object.entries(makers).map(([kind, make]) => {
    const onclick = async () => {
      if (button.ariaBusy === "true") return;
      button.ariaBusy = "true"; // a disabled button would lose the focus
      try {
        const href = URL.createObjectURL(await make());
        element("a", { href, download: `${data.file_name}.${kind}` }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60_000);
        setText(status, "");
      } catch (error) {
        setText(status, error.message);
      }
      button.ariaBusy = "false";
    };
    const button = element("button", { onclick }, kind.toUpperCase());
    return button;
  });

  const preview = element("img", { alt: data.description, src: await drawn(data.figure, "svg", 1) });
  const printer = element("div", { className: "cv-printer" }, preview, element("div", {}, ...buttons, status));
  printer.dataset.look = JSON.stringify(data.look);
  parent.querySelector(".cv-printer")?.remove();
  parent.append(printer);
}
