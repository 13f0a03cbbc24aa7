// The stage's transport in a notebook: the widget's connection to its kernel.

const PATIENCE_MS = 3000;

export class CommTransport {
  view = Math.random().toString(36); // by which Python knows what this stage has already been sent

  // `onSilence` hears that an answer is late, and `onError` that Python failed to make a frame.
  constructor(kernel, { onSilence, onError }) {
    Object.assign(this, { kernel, onSilence, onError });
  }

  connect(listener) {
    this.listener = listener;
    listener.onOpen();
  }

  async send(request) {
    const late = setTimeout(this.onSilence, PATIENCE_MS);
    const answer = await this.kernel.json("frame", { view: this.view, request }).catch((error) => error);
    clearTimeout(late);
    if (!this.listener) return;
    if (answer instanceof Error) this.onError(answer, request);
    else this.listener.onAnswer(answer);
  }

  close() {
    this.listener = null;
  }
}
