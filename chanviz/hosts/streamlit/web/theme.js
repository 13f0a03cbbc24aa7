// Streamlit keeps the choice of light or dark under the path at which the page was loaded. Here all
// paths share one choice. This script runs before Streamlit's.

try {
  const [own, shared] = [`stActiveTheme-${location.pathname}-v2`, "chanviz-theme"];
  let known = localStorage.getItem(shared);
  if (known) localStorage.setItem(own, known);
  const share = () => {
    const choice = localStorage.getItem(own);
    if (choice && choice !== known) localStorage.setItem(shared, (known = choice));
  };
  for (const event of ["pagehide", "visibilitychange"]) addEventListener(event, share);
} catch {
  // A frame on another site may have no storage, and Streamlit then keeps no choice.
}
