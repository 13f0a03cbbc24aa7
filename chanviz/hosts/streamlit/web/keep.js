// Keeps a text for as long as this tab lives, or without one, hands back what it has kept.

export function mount({ data: { name, revision, text }, setStateValue }) {
  const key = `chanviz-${name}`;
  const message = text ? { stored: revision, fits: false } : { text: null };
  try {
    if (text) {
      sessionStorage.removeItem(key); // an older text must not stand in for one that does not fit
      sessionStorage.setItem(key, text);
      message.fits = true;
    } else message.text = sessionStorage.getItem(key);
  } catch {
    // The text is too large, or this is a frame without storage.
  }
  setStateValue("message", { ...message, time: performance.now() });
}
