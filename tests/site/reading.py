"""Reads a built site as a visitor's browser would, without one."""

import gzip
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

_VOID = {"br", "hr", "img", "input", "link", "meta"}


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, attributes, []

    def __getitem__(self, name):
        return self.attributes[name]

    @property
    def text(self):
        return " ".join(self._raw().split())

    def _raw(self):
        return "".join(c if isinstance(c, str) else c._raw() for c in self.children)

    def walk(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.walk()

    def all(self, selector):
        """Takes `tag`, `.class` and `#id`, and these with spaces between for descendants."""
        first, _, rest = selector.partition(" ")
        found = [element for element in self.walk() if element._is(first)]
        return [inner for element in found for inner in element.all(rest)] if rest else found

    def one(self, selector):
        (element,) = self.all(selector)
        return element

    def texts(self, selector):
        return [element.text for element in self.all(selector)]

    def _is(self, selector):
        if selector[0] == ".":
            return selector[1:] in self.attributes.get("class", "").split()
        return (
            self.attributes.get("id") == selector[1:]
            if selector[0] == "#"
            else self.tag == selector
        )


class _Parser(HTMLParser):
    """Strict: every element has to be closed, and in order."""

    def __init__(self):
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, dict(attributes))
        self.open[-1].children.append(element)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag, f"</{tag}> on line {self.getpos()[0]}"

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    assert "\0" not in html
    parser = _Parser()
    parser.feed(html)
    (document,) = parser.open
    return document


class BuiltSite:
    def __init__(self, folder):
        self.folder = folder

    def page(self, address=""):
        return parse((self.folder / address / "index.html").read_text("utf-8"))

    def has(self, address):
        return (self.folder / address / "index.html").exists()

    def files(self):
        """Every file by path, unpacked where Pagefind packed it."""
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        files = {p.relative_to(self.folder).as_posix(): p.read_bytes() for p in paths}
        return {p: gzip.decompress(d) if d[:2] == b"\x1f\x8b" else d for p, d in files.items()}

    def faults(self):
        """Dead links and anchors, repeated ids, and anything loaded from another host."""
        ids, references = {}, []
        for file in filter(Path.is_file, self.folder.rglob("*.html")):
            path = file.relative_to(self.folder).as_posix()
            elements = list(parse(file.read_text("utf-8")).walk())
            found = [e["id"] for e in elements if "id" in e.attributes]
            ids[path] = set(found)
            if len(found) != len(ids[path]):
                yield f"{path} repeats an id"
            for element in elements:
                for name in {"href", "src"} & element.attributes.keys():
                    references.append((path, element.tag, element[name]))
        for path, tag, reference in references:
            if not self._leads_somewhere(path, tag, reference, ids):
                yield f"{path}: {reference}"

    def _leads_somewhere(self, path, tag, reference, ids):
        if urlsplit(reference).scheme or reference.startswith("//"):
            return tag == "a" or reference.startswith("data:image/")
        base = "/" if path == "404.html" else "/sub/path/"
        url = urlsplit(urljoin(base + quote(path), reference))
        target = unquote(url.path).removeprefix(base)
        target += "index.html" if not target or target.endswith("/") else ""
        exists = url.path.startswith(base) and (target in ids or (self.folder / target).is_file())
        return exists and (not url.fragment or unquote(url.fragment) in ids[target])
