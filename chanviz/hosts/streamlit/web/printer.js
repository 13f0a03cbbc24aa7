// The export dialog's preview and downloads. Pictures are drawn here, so the server needs no browser.

import { element, setText } from "./dom.js";
import { loadLibrary } from "./library.js";

export async function mount({ parentElement: parent, data }, folder) {
  const Plotly = await loadLibrary(folder);
  const drawn = async (json, format, scale) => {
    const figure = JSON.parse(json);
    try {
      return await Plotly.toImage(figure, { width: figure.layout.width, height: figure.layout.height, format, scale });
    } catch (error) {
      // An image that does not load gives an event, which has no message.
      throw new Error(`The browser could not draw the picture${error?.message ? `: ${error.message}` : "."}`);
    }
  };
  const blobOf = async (address) => (await fetch(await address)).blob();
  const status = element("span", { role: "status" });
  const explain = (error) => setText(status, error.message);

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
        try {
          socket.send(await blobOf(drawn(message, "png", data.film_scale)));
        } catch (error) {
          reject(error);
          socket.close();
        }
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
        explain(error);
      }
      button.ariaBusy = "false";
    };
    const button = element("button", { onclick }, kind.toUpperCase());
    return button;
  });

  const preview = element("img", { alt: data.description });
  await drawn(data.figure, "svg", 1).then((src) => (preview.src = src), explain);
  const printer = element("div", { className: "cv-printer" }, preview, element("div", {}, ...buttons, status));
  printer.dataset.look = JSON.stringify(data.look);
  parent.querySelector(".cv-printer")?.remove();
  parent.append(printer);
}
