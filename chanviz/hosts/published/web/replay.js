// The stage's transport in a published page: it answers with the nearest frame that Python recorded.

const distance = (a, b, gaps = [1, 1]) =>
  typeof a === "string" ? Number(a !== b) : Math.hypot(...a.map((value, i) => (value - b[i]) / gaps[i]));

export class ReplayTransport {
  // `recording` promises the tracks and frames. `expanded` puts a frame's stored parts back.
  constructor(recording, expanded) {
    Object.assign(this, { recording, expanded });
  }

  async connect(listener) {
    this.listener = listener;
    Object.assign(this, await this.recording);
    this.shown = this.frames[0];
    this.listener?.onOpen();
  }

  send(request) {
    const axis = this.tracks.findIndex(({ name }) => name === request.control);
    if (axis >= 0) this.shown = this.nearest(axis, request.text ?? request.values);
    const frame = this.expanded(this.shown[request.dark ? "dark" : "light"]);
    const figures = Object.fromEntries(Object.entries(frame.figures).map(([name, figure]) => [name, { ...figure }]));
    queueMicrotask(() => this.listener?.onAnswer({ ...frame, figures, final: request.final }));
  }

  // The moved control comes as near as it can, and then the others stay as near as they can.
  nearest(axis, wanted) {
    const { values, gaps } = this.tracks[axis];
    const misses = values.map((value) => distance(value, wanted, gaps));
    const shift = ({ at }) => at.filter((step, other) => other !== axis && step !== this.shown.at[other]).length;
    const compared = (a, b) => misses[a.at[axis]] - misses[b.at[axis]] || shift(a) - shift(b);
    return this.frames.reduce((best, frame) => (compared(frame, best) < 0 ? frame : best));
  }

  close() {
    this.listener = null;
  }
}
