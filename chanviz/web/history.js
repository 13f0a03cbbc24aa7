// One entry in the browser's history for each state of the page.
//
// To change lesson, Streamlit writes the path and the query one after the other. Back would stop at
// the address in between, which has one lesson's name and another's parameters.

let isFinal = true;

export function keepAddress() {
  isFinal = true;
}

const push = history.pushState.bind(history);
history.pushState = (...entry) => {
  if (isFinal) push(...entry);
  else history.replaceState(...entry);
  isFinal = false;
};
for (const event of ["pointerdown", "keydown", "popstate"]) addEventListener(event, keepAddress, true);
