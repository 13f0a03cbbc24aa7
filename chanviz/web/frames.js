// A frame leaves out what has not changed since the one before it.

const WHOLE_PARTS = ["toolbar", "formulas"];

// A part that is null is as it was. It stays the same object, so `!==` finds what has changed.
export function filledIn(frame, before) {
  for (const [name, figure] of Object.entries(frame.figures)) {
    for (const [kind, parts] of Object.entries(figure)) {
      figure[kind] = parts.map((part, index) => part ?? before.figures[name][kind][index]);
    }
  }
  for (const name of WHOLE_PARTS) frame[name] ??= before[name];
  return frame;
}
