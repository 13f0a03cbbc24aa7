"""Dragging over a slow network."""

from playwright.sync_api import expect

# The most requests that were on the way at once.
COUNTING = """
let waiting = 0;
window.mostWaiting = 0;
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    if (!this.url.endsWith("/socket")) return;
    window.stageSocket = this;
    this.addEventListener("message", () => waiting--);
  }
  send(data) {
    if (this === window.stageSocket && data[0] === "{") waiting++;
    mostWaiting = Math.max(mostWaiting, waiting);
    super.send(data);
  }
};
"""


def test_drafts_are_light_and_the_release_is_exact(distant_viewer, viewer):
    page = distant_viewer.page
    page.add_init_script(COUNTING)
    x, y = distant_viewer.open("retrieval").centre()
    assert "permessage-deflate" in page.evaluate("stageSocket.extensions")
    page.mouse.move(x, y)
    page.mouse.down()
    for step in range(60):
        page.mouse.move(x + step, y + step)
        page.wait_for_timeout(15)
    jpeg = page.locator('.imagelayer image[*|href^="data:image/jpeg"]')
    expect(jpeg).to_have_count(1)
    distant_viewer.release()
    assert page.evaluate("mostWaiting") == 2
    assert jpeg.count() == 0
    assert viewer.open(distant_viewer.link).figures() == distant_viewer.figures()
