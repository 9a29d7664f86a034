"""What the tests of pages share."""

import base64
import os
from html.parser import HTMLParser

import browser
import pytest

needs_browser = pytest.mark.skipif(
    not (browser.IS_AVAILABLE or os.environ.get("CI")), reason="needs Chromium and Node.js"
)


class ParsedPage(HTMLParser):
    """A page's elements, each as its tag, attributes and text."""

    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1]["text"] += data

    def find(self, key, value):
        return next(each for each in self.elements if each.get(key) == value)

    def file(self, name):
        pieces = (each["text"] for each in self.elements if each.get("data-file") == name)
        return b"".join(map(base64.b64decode, pieces))
