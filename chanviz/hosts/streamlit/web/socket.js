// The stage's transport in the dashboard: a WebSocket that opens again when it is lost.

const RETRY_MS = 1000;
const TOKEN_UNKNOWN = 1008;
const DISTANT_MS = 15; // a round trip of about one frame of the screen

export class SocketTransport {
  // `greeting` gives the first message of each connection. `onNews` hears that a poll has new votes,
  // which the server says in text; its answers are bytes.
  constructor(address, { greeting, onExpired, onNews }) {
    Object.assign(this, { address, greeting, onExpired, onNews });
  }

  connect(listener) {
    this.socket = Object.assign(new WebSocket(this.address), { binaryType: "arraybuffer" });
    // The shortest round trip is the network's own: a busy page or a long answer only adds to it.
    Object.assign(this, { sentAt: [], roundTrip: Infinity, workMs: Infinity });
    this.socket.onopen = () => {
      this.socket.send(this.greeting());
      listener.onOpen();
    };
    this.socket.onmessage = ({ data }) => {
      if (typeof data === "string") return this.onNews();
      const elapsed = performance.now() - this.sentAt.shift();
      const { work_ms: workMs, ...answer } = JSON.parse(new TextDecoder().decode(data));
      Object.assign(this, { workMs, roundTrip: Math.min(this.roundTrip, elapsed - workMs) });
      listener.onAnswer(answer);
    };
    this.socket.onclose = ({ code }) => {
      if (code === TOKEN_UNKNOWN) this.onExpired();
      listener.onClose();
      this.retry = setTimeout(() => this.connect(listener), RETRY_MS);
    };
  }

  // A second draft helps only where the network takes longer than Python does.
  send(request) {
    const [now, distant] = [performance.now(), this.roundTrip > DISTANT_MS];
    this.sentAt.push(now);
    this.socket.send(JSON.stringify({ ...request, distant }));
    return { followFrom: distant && this.roundTrip > this.workMs ? now + this.roundTrip / 2 : Infinity };
  }

  // Greets the server anew.
  reconnect() {
    this.socket.close();
  }

  close() {
    clearTimeout(this.retry);
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
  }
}
