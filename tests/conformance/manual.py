"""Reads the manual with GitHub's own Markdown parser, and finds its faults.

Each function that looks for faults yields them as "PAGE:LINE: what is wrong".
"""

import re
import subprocess
import textwrap
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

# A link may lead only to these, because an installed copy has nothing else.
INSTALLED = ("README.md", "CHANGELOG.md", "docs", "examples")

# A block in any other language, or in none, counts as C++. So no spelling escapes the check.
YAML = {"yaml", "yml"}
NOT_CPP = YAML | {
    "cmake",
    "console",
    "csv",
    "dockerfile",
    "json",
    "python",
    "sh",
    "starlark",
    "text",
}


@dataclass(frozen=True)
class Span:
    """A link's target, or a piece of code, with the place where it starts."""

    place: str
    text: str
    language: str = ""


class _HtmlTargets(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.targets: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.targets += [value or "" for name, value in attrs if name in ("href", "src")]


class Page:
    def __init__(self, root: Path, path: Path, cmark: Path) -> None:
        self.path = path
        self.name = str(path.relative_to(root))
        self.links: list[Span] = []
        self.blocks: list[Span] = []
        self.inline_code: list[Span] = []
        self.anchors: set[str] = set()
        xml = subprocess.check_output([cmark, "--to", "xml", "--sourcepos", "-e", "table", path])
        self._read(ElementTree.fromstring(xml), line="1")

    def _read(self, node: ElementTree.Element, line: str) -> None:
        line = node.get("sourcepos", line).partition(":")[0]
        place, text = f"{self.name}:{line}", node.text or ""
        match node.tag.rpartition("}")[2]:
            case "link" | "image":
                self.links.append(Span(place, node.attrib["destination"]))
            case "html_block" | "html_inline":
                self.links += [Span(place, target) for target in _HtmlTargets(text).targets]
            case "code":
                self.inline_code.append(Span(place, text))
            case "code_block":
                language = node.get("info", "").partition(" ")[0].lower()
                self.blocks.append(Span(place, text, language))
            case "heading":
                parts = (part for part in node.iter() if part.tag.endswith(("}text", "}code")))
                self._add_anchor("".join(part.text or "" for part in parts))
        for child in node:
            self._read(child, line)

    def _add_anchor(self, heading: str) -> None:
        """GitHub drops punctuation, turns each space into a dash, and numbers repeats from 1."""
        anchor = stem = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in self.anchors:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        self.anchors.add(anchor)

    def local_links(self) -> Iterator[tuple[Span, Path, str]]:
        """Yields each link that names no host, with the file and the anchor that it leads to."""
        for link in self.links:
            url = urlsplit(link.text)
            if not url.scheme and not url.netloc:
                file = self.path.parent / unquote(url.path) if url.path else self.path
                yield link, file.resolve(), unquote(url.fragment)


class Manual:
    """README.md, CHANGELOG.md and the pages under docs/, in a checkout or an installed copy."""

    def __init__(self, root: Path, cmark: Path) -> None:
        self.root = root = root.resolve()
        paths = [root / "README.md", root / "CHANGELOG.md", *sorted(root.glob("docs/**/*.md"))]
        self.pages = {path: Page(root, path, cmark) for path in paths}

    def blocks(self) -> list[Span]:
        return [block for page in self.pages.values() for block in page.blocks]

    def cpp_blocks(self) -> list[Span]:
        return [block for block in self.blocks() if block.language not in NOT_CPP]

    def broken_links(self) -> Iterator[str]:
        for page in self.pages.values():
            for link, file, anchor in page.local_links():
                anchors = self.pages[file].anchors if file in self.pages else set()
                if not file.exists():
                    yield f"{link.place}: {link.text} leads to no file"
                elif not any(file.is_relative_to(self.root / part) for part in INSTALLED):
                    yield f"{link.place}: {link.text} leads out of what is installed"
                elif anchor and anchor not in anchors:
                    yield f"{link.place}: {link.text} leads to no heading"

    def unreachable_pages(self) -> Iterator[str]:
        unseen = dict(self.pages)
        pending = [self.root / "README.md"]
        while pending:
            if page := unseen.pop(pending.pop(), None):
                pending += [file for _, file, _ in page.local_links()]
        for page in unseen.values():
            yield f"{page.name}:1: no chain of links leads here from README.md"

    def missing_headers(self, headers: Container[str]) -> Iterator[str]:
        """`headers` has each header that exists, as an #include would name it."""
        for page in self.pages.values():
            for code in page.inline_code:
                for header in re.findall(r"(?<![\w/@])penstock/[\w/.-]+\.h\b", code.text):
                    if header not in headers:
                        yield f"{code.place}: there is no header {header}"

    def misquoted_cpp(self, compiled: Iterable[Path]) -> Iterator[str]:
        compiled = list(compiled)
        for block in self.cpp_blocks():
            if not source_of(block, compiled):
                yield (
                    f"{block.place}: this block (language '{block.language}') counts as C++, and "
                    "is not consecutive lines of an example that Bazel compiles"
                )

    def misquoted_yaml(self, files: Iterable[Path]) -> Iterator[str]:
        """A block that starts with a comment such as "# steps/train.yaml" quotes that file."""
        files = list(files)
        for block in self.blocks():
            first, _, rest = block.text.partition("\n")
            named = re.match(r"\s*#\s*(\S+\.ya?ml)\b", first)
            if block.language not in YAML or not named:
                continue
            candidates = [file for file in files if file.match(named[1])]
            if not candidates:
                yield f"{block.place}: no example has the file {named[1]}"
            elif not any(_quotes(rest, file, textwrap.dedent) for file in candidates):
                yield f"{block.place}: this block is not consecutive lines of {named[1]}"


def _without_indentation(text: str) -> str:
    return "\n".join(line.strip() for line in text.split("\n"))


def _quotes(quote: str, file: Path, normal_form: Callable[[str], str]) -> bool:
    lines, count = file.read_text().splitlines(), len(quote.splitlines())
    wanted = normal_form(quote.removesuffix("\n"))
    return bool(wanted.strip()) and any(
        normal_form("\n".join(lines[start : start + count])) == wanted
        for start in range(len(lines))
    )


def source_of(block: Span, files: Iterable[Path]) -> Path | None:
    """Returns the first of the files that has the lines of a C++ block, indentation aside."""
    return next((file for file in files if _quotes(block.text, file, _without_indentation)), None)


def compiling_targets(root: Path, query_xml: str) -> dict[Path, str]:
    """Maps each C++ file to a target that compiles it, from the XML of a query for C++ rules.

    A header is compiled only if a source includes it, and then by the target of that source.
    """

    def sources(rule: ElementTree.Element) -> list[Path]:
        labels = (label.attrib["value"] for label in rule.iterfind("list[@name='srcs']/label"))
        paths = (root / label.removeprefix("//").replace(":", "/") for label in labels)
        return [path for path in paths if path.suffix == ".cc" and path.exists()]

    def is_manual(rule: ElementTree.Element) -> bool:
        return rule.find("list[@name='tags']/string[@value='manual']") is not None

    targets: dict[Path, str] = {}
    # Targets that `bazel test //...` builds come first, since those are usually built already.
    for rule in sorted(ElementTree.fromstring(query_xml).iter("rule"), key=is_manual):
        for source in sources(rule):
            targets.setdefault(source, rule.attrib["name"])
    for source, target in list(targets.items()):
        for name in re.findall(
            r'^#include "(?:penstock/)?(examples/.*)"', source.read_text(), re.M
        ):
            if (root / name).exists():
                targets.setdefault(root / name, target)
    return targets


def stale_mentions(root: Path, files: Iterable[Path]) -> Iterator[str]:
    """Finds where the files name a page under docs/ that does not exist."""
    for file in files:
        for number, line in enumerate(file.read_text(errors="replace").split("\n"), start=1):
            for page in re.findall(r"\bdocs/[\w/-]+\.md\b", re.sub(r"https?://\S+", "", line)):
                if not (root / page).exists():
                    yield f"{file.relative_to(root)}:{number}: there is no page {page}"
