// Requests to Python: one in flight, the newest draft wins, and no final one is dropped.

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
    const last = this.waiting.at(-1);
    if (last && (last.hover || (!last.final && last.control === request.control))) this.waiting.pop();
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

  // The request in flight may have been applied, so it is not repeated.
  interrupt() {
    this.isOpen = false;
    this.inFlight = null;
  }

  sendNext() {
    if (!this.isOpen || this.inFlight || !this.waiting.length) return;
    this.inFlight = this.waiting.shift();
    this.transmit(this.inFlight);
  }
}
