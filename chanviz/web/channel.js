// The socket to Python: one request in flight, the newest draft wins, and no final one is dropped.

const RETRY_MS = 1000;
const TOKEN_UNKNOWN = 1008;

export class Channel {
  constructor(address, token, { onFrame, onHover, onConnection, onExpired }) {
    Object.assign(this, { address, token, onFrame, onHover, onConnection, onExpired });
    this.waiting = [];
    this.inFlight = null;
    this.open();
  }

  get isBusy() {
    return [this.inFlight, ...this.waiting].some((request) => request && !request.hover);
  }

  send(request) {
    const last = this.waiting.at(-1);
    if (last && (last.hover || (!last.final && last.control === request.control))) this.waiting.pop();
    this.waiting.push(request);
    this.sendNext();
  }

  close() {
    clearTimeout(this.retry);
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
  }

  open() {
    this.figures = {};
    this.socket = new WebSocket(this.address);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => {
      this.socket.send(this.token);
      this.sendNext();
    };
    this.socket.onmessage = ({ data }) => this.receive(JSON.parse(new TextDecoder().decode(data)));
    this.socket.onclose = ({ code }) => {
      if (code === TOKEN_UNKNOWN) this.onExpired();
      // The request in flight may have been applied, so ask for the picture and don't repeat it.
      if (!this.waiting.length) this.waiting.push({ final: true, ...this.look });
      this.inFlight = null;
      this.onConnection(false);
      this.retry = setTimeout(() => this.open(), RETRY_MS);
    };
  }

  sendNext() {
    if (this.inFlight || !this.waiting.length || this.socket.readyState !== WebSocket.OPEN) return;
    this.inFlight = this.waiting.shift();
    this.look = { dark: this.inFlight.dark, type_scale: this.inFlight.type_scale };
    this.socket.send(JSON.stringify(this.inFlight));
  }

  receive(answer) {
    if (!answer.unasked) {
      const request = this.inFlight;
      this.inFlight = null;
      this.sendNext(); // Python works on the next frame while this one is drawn.
      this.onConnection(true);
      if (request.hover) return this.onHover(request.hover, answer.hover);
    }

    // A null part is as it was. It stays the same object, so `!==` finds what has changed.
    for (const [name, figure] of Object.entries(answer.figures)) {
      for (const [kind, parts] of Object.entries(figure)) {
        figure[kind] = parts.map((part, index) => part ?? this.figures[name][kind][index]);
      }
    }
    this.figures = answer.figures;
    this.onFrame(answer);
  }
}
