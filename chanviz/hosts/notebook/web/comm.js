// The stage's transport in a notebook: the widget's connection to its kernel.

const PATIENCE_MS = 3000;
const HALF_A_FRAME_MS = 8;
const QUICK_MS = 150;

// JupyterLab renews its icon and its status displays each time that the kernel turns busy or idle,
// which costs more than a frame. This keeps those two words from them, until its result is called.
function hushed(jupyterKernel) {
  const signal = jupyterKernel?.statusChanged;
  if (!signal?.emit || Object.hasOwn(signal, "emit")) return null;
  const emit = signal.emit.bind(signal);
  signal.emit = (status) => status === "busy" || status === "idle" || emit(status);
  return () => {
    delete signal.emit;
    emit(jupyterKernel.status);
  };
}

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

  // Jupyter's server leaves Nagle's algorithm on, so an answer waits up to 40 ms behind the word
  // "busy" for the browser's acknowledgement. A second draft brings that sooner. In a slow scene
  // it would only add to the delay.
  send(request) {
    if (request.final === false) this.unhush ??= hushed(this.kernel.model.widget_manager?.kernel);
    else this.endDrag();
    this.ask(request);
    return { followFrom: this.isQuick ? performance.now() + HALF_A_FRAME_MS : Infinity };
  }

  async ask(request) {
    const [start, late] = [performance.now(), setTimeout(this.onSilence, PATIENCE_MS)];
    const answer = await this.kernel.json("frame", { view: this.view, request }).catch((error) => error);
    clearTimeout(late);
    this.isQuick = performance.now() - start < QUICK_MS;
    if (!this.listener) return;
    if (answer instanceof Error) this.onError(answer, request);
    else this.listener.onAnswer(answer);
  }

  endDrag() {
    this.unhush?.();
    this.unhush = null;
  }

  close() {
    this.endDrag();
    this.listener = null;
  }
}
