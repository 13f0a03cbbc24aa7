// The export dialog's preview and downloads. Pictures are drawn here, so only PDF needs a browser on the server.

import { element, setText } from "./dom.js";
import { loadLibrary } from "./library.js";

export async function mount({ parentElement: parent, data }, folder) {
  const Plotly = await loadLibrary(folder);
  const drawn = async ({ figure, format, scale }) => {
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

  // The server sends a figure for each picture that it needs and gets it back drawn; then it sends the file.
  const fromServer = (kind) =>
    new Promise((resolve, reject) => {
      const socket = new WebSocket(new URL("../export", folder).href.replace(/^http/, "ws"));
      let count = 0;
      let note = "";
      socket.onopen = () => socket.send(JSON.stringify({ token: data.token, kind, look: data.look }));
      socket.onclose = ({ reason }) => reject(new Error(reason || "The connection was lost."));
      socket.onmessage = async ({ data: message }) => {
        if (message instanceof Blob) return resolve({ file: message, note });
        if (!status.isConnected) return socket.close();
        const order = JSON.parse(message);
        if (order.note) return void (note = order.note);
        if (kind === "gif") setText(status, `Drawing frame ${++count} of ${data.n_frames}…`);
        try {
          socket.send(await blobOf(drawn(order)));
        } catch (error) {
          reject(error);
          socket.close();
        }
      };
    });

  const buttons = data.kinds.map((kind) => {
    const onclick = async () => {
      if (button.ariaBusy === "true") return;
      button.ariaBusy = "true"; // a disabled button would lose the focus
      setText(status, `Making the ${kind.toUpperCase()}…`);
      try {
        const { file, note } = await fromServer(kind);
        const href = URL.createObjectURL(file);
        element("a", { href, download: `${data.file_name}.${kind}` }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60_000);
        setText(status, note);
      } catch (error) {
        explain(error);
      }
      button.ariaBusy = "false";
    };
    const button = element("button", { onclick }, kind.toUpperCase());
    return button;
  });

  const preview = element("img", { alt: data.description });
  await drawn({ figure: JSON.parse(data.figure), format: "svg", scale: data.preview_scale }).then((src) => (preview.src = src), explain);
  const printer = element("div", { className: "cv-printer" }, preview, element("div", {}, ...buttons, status));
  printer.dataset.look = JSON.stringify(data.look);
  parent.querySelector(".cv-printer")?.remove();
  parent.append(printer);
}
