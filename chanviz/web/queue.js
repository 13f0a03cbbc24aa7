// Requests to Python: one in flight, the newest draft wins, and no finished gesture is dropped.

// A `refresh` only asks for the picture, which any later final request also brings.
function isOutdated(waiting, next) {
  if (waiting.hover) return true;
  if (waiting.refresh) return next.final;
  return !waiting.final && waiting.control === next.control;
}

export class RequestQueue {
  waiting = [];
  inFlight = null;
  isOpen = false;

  constructor(transmit) {
    this.transmit = transmit;
  }

  // A hover changes nothing, so it keeps nobody waiting.
  get isBusy() {
    return [this.inFlight, ...this.waiting].some((request) => request && !request.hover);
  }

  push(request) {
    if (this.waiting.length && isOutdated(this.waiting.at(-1), request)) this.waiting.pop();
    this.waiting.push(request);
    this.sendNext();
  }

  // Gives the request that was answered. Python works on the next while that answer is drawn.
  answered() {
    const request = this.inFlight;
    this.inFlight = null;
    this.sendNext();
    return request;
  }

  open() {
    this.isOpen = true;
    this.sendNext();
  }

  // A gesture in flight may have been applied, so it is not repeated. Any other request is.
  interrupt() {
    if (this.inFlight && !this.inFlight.control) this.waiting.unshift(this.inFlight);
    this.isOpen = false;
    this.inFlight = null;
  }

  sendNext() {
    if (!this.isOpen || this.inFlight || !this.waiting.length) return;
    this.inFlight = this.waiting.shift();
    this.transmit(this.inFlight);
  }
}
