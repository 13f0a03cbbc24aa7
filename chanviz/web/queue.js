// Requests to Python: one in flight, the newest draft wins, and no finished gesture is dropped.
// Where the network is the slow part, a second draft may follow the first.

// A `refresh` only asks for the picture, which any later final request also brings.
function isOutdated(waiting, next) {
  if (waiting.hover) return true;
  if (waiting.refresh) return next.final;
  return !waiting.final && waiting.control === next.control;
}

export class RequestQueue {
  waiting = [];
  sent = [];
  isOpen = false;

  // `transmit` may return `{ followFrom }`: the time from which a second draft is worth sending.
  constructor(transmit) {
    this.transmit = transmit;
  }

  // The request whose answer comes next. One behind it is a draft of the same control.
  get inFlight() {
    return this.sent[0];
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
    const request = this.sent.shift();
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
    this.sent = [];
  }

  sendNext() {
    const [next] = this.waiting;
    if (!this.isOpen || !next || (this.inFlight && !this.mayFollow(next))) return;
    this.sent.push(this.waiting.shift());
    this.followFrom = this.transmit(next)?.followFrom ?? Infinity;
  }

  mayFollow(next) {
    const isSameDrag = ({ control, final }) => control && control === next.control && !final;
    return this.sent.length === 1 && [this.inFlight, next].every(isSameDrag) && performance.now() >= this.followFrom;
  }
}
