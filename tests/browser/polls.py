"""A presenter and voters, for the tests and the benchmark of Ask the class."""

from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser.harness import find_browser

NAME = "course.example.org"  # which stands for the loopback here


def class_browser(browser):
    """Like `browser`, but it also finds our own server under NAME."""
    rules = f"--host-resolver-rules=MAP {NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    arguments = [rules, "--no-proxy-server"]
    return closing(browser.browser_type.launch(executable_path=find_browser(), args=arguments))


def by_name(address):
    return address.replace("127.0.0.1", NAME)


def connection_to(address):
    """To the loopback, whatever name the address has."""
    place = urlsplit(address)
    kind = HTTPSConnection if place.scheme == "https" else HTTPConnection
    return closing(kind("127.0.0.1", place.port, timeout=60))


def ask(viewer, question, answers=None, fills=None, title=None):
    """Opens a poll, and gives its address."""
    viewer.press("Ask the class")
    dialog = viewer.page.get_by_role("dialog")
    if fills:
        dialog.get_by_role("radiogroup").get_by_text(fills).click()
        expect(viewer.textbox("Name of this histogram")).to_have_value(fills)
    if title:
        viewer.textbox("Name of this histogram").fill(title)
    viewer.textbox("Question").fill(question)
    if answers:
        viewer.textbox("Answers, one on each line").fill("\n".join(answers))
    with viewer.redrawn():
        viewer.press("Open the poll")
    expect(dialog).to_have_count(0)
    return viewer.page.locator(".cv-poll a").get_attribute("href")


class Voter:
    """A phone, as far as the server can tell. It keeps its cookie."""

    def __init__(self, address):
        self.place, self.cookie = urlsplit(address), ""

    def request(self, method="GET", body=None):
        headers = {"Host": self.place.netloc, "Cookie": self.cookie}
        with connection_to(self.place.geturl()) as connection:
            connection.request(method, self.place.path, body, headers)
            response = connection.getresponse()
            self.cookie = response.getheader("Set-Cookie", "").partition(";")[0] or self.cookie
            self.page = response.read().decode()
            return response.status

    def vote(self, choice):
        """Whether the vote was taken."""
        if not self.cookie:
            self.request()
        return self.request("POST", f"bin={choice}") == 303
