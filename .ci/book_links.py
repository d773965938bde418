"""Every page of the manual is in the built book, and every link into the book finds its file and its anchor."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

BOOK = Path("target/book").resolve()


class Page(HTMLParser):
    """The anchors of a built page, and the addresses of its links and images."""

    def __init__(self) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        self.links: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if anchor := attributes.get("id"):
            self.anchors.add(anchor)
        if tag in ("a", "img") and (link := attributes.get("href") or attributes.get("src")):
            self.links.append(link)


@cache
def read(file: Path) -> Page:
    page = Page()
    page.feed(file.read_text(encoding="utf-8"))
    return page


def is_broken(link: str, source: Path) -> bool:
    address = urlsplit(link)
    if address.scheme:
        return False
    target = (BOOK / unquote(address.path)).resolve() if address.path else source
    if not (target.is_relative_to(BOOK) and target.is_file()):
        return True
    return bool(address.fragment) and unquote(address.fragment) not in read(target).anchors


def problems() -> Iterator[str]:
    for source in sorted(set(Path("docs").glob("*.md")) - {Path("docs/SUMMARY.md")}):
        built = BOOK / f"{source.stem}.html"
        if built.is_file():
            yield from (f"{source}: broken link to {link}" for link in read(built).links if is_broken(link, built))
        else:
            yield f"{source} is not in docs/SUMMARY.md"
    for source in sorted([*Path().glob("*.md"), *Path().glob("examples/*/*.md")]):
        for page, anchor in re.findall(r"\]\((?:\.\./)*docs/([\w-]+)\.md(#[^)]*)?\)", source.read_text("utf-8")):
            if is_broken(f"{page}.html{anchor}", source):
                yield f"{source}: broken link to docs/{page}.md{anchor}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
