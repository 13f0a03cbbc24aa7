// The stage's transport in the dashboard: a WebSocket that opens again when it is lost.

const RETRY_MS = 1000;
const TOKEN_UNKNOWN = 1008;

export class SocketTransport {
  // `greeting` gives the first message of each connection. `onNews` hears that a poll has new votes,
  // which the server says in text; its answers are bytes.
  constructor(address, { greeting, onExpired, onNews }) {
    Object.assign(this, { address, greeting, onExpired, onNews });
  }

  connect(listener) {
    this.socket = Object.assign(new WebSocket(this.address), { binaryType: "arraybuffer" });
    this.socket.onopen = () => {
      this.socket.send(this.greeting());
      listener.onOpen();
    };
    this.socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.onNews();
      else listener.onAnswer(JSON.parse(new TextDecoder().decode(data)));
    };
    this.socket.onclose = ({ code }) => {
      if (code === TOKEN_UNKNOWN) this.onExpired();
      listener.onClose();
      this.retry = setTimeout(() => this.connect(listener), RETRY_MS);
    };
  }

  send(request) {
    this.socket.send(JSON.stringify(request));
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
