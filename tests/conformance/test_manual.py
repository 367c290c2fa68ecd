"""The manual's code compiles, and its links and the files that it names exist."""

from pathlib import Path

import pytest
from manual import Manual, compiling_targets, source_of, stale_mentions
from projects import CHECKOUT, output

# The manual quotes the examples, and the project that `penstock init` writes.
QUOTED = ("examples", "tools/cli/verbs/init")


def files(*patterns):
    """The checkout's files that Git does not ignore."""
    names = output(
        "git", "ls-files", "-z", "-co", "--exclude-standard", "--", *patterns, cwd=CHECKOUT
    )
    return [CHECKOUT / name for name in names.split("\0") if (CHECKOUT / name).is_file()]


def query(expression, form):
    return output(
        "tools/bazel", "query", "--noshow_progress", f"--output={form}", expression, cwd=CHECKOUT
    )


def expect_none(faults):
    if report := "\n".join(faults):
        pytest.fail(report, pytrace=False)


@pytest.fixture(scope="module")
def cmark():
    return Path(output(CHECKOUT / "tools/environment")) / "bin/cmark-gfm"


@pytest.fixture(scope="module")
def manual(cmark):
    return Manual(CHECKOUT, cmark)


@pytest.fixture(scope="module")
def installed_manual(release, cmark):
    return Manual(release / "share/doc/penstock", cmark)


@pytest.fixture(scope="module")
def targets():
    packages = " + ".join(f"//{folder}/..." for folder in QUOTED)
    rules = query(f'kind("cc_(binary|library|test) rule", {packages})', "xml")
    return compiling_targets(CHECKOUT, rules)


def test_cpp_blocks_are_quoted_from_examples(manual, targets):
    expect_none(manual.misquoted_cpp(targets))


def test_the_quoted_examples_compile(manual, targets, built):
    sources = {source_of(block, targets) for block in manual.cpp_blocks()} - {None}
    assert sources
    built(*sorted({targets[source] for source in sources}))


def test_yaml_blocks_are_quoted_from_the_files_that_they_name(manual):
    expect_none(manual.misquoted_yaml(files(*QUOTED)))


def test_links_resolve(manual):
    expect_none(manual.broken_links())


def test_every_page_is_reachable(manual):
    expect_none(manual.unreachable_pages())


def test_named_headers_exist(manual):
    written = [str(file.relative_to(CHECKOUT)) for file in files("*.h")]
    labels = query('kind("generated file", //components/...:*)', "label").split()
    generated = [label.removeprefix("//").replace(":", "/") for label in labels]
    expect_none(manual.missing_headers({f"penstock/{name}" for name in written + generated}))


def test_pages_that_sources_mention_exist(manual):
    # The pages of this file's own tests are made up.
    sources = set(files()) - set(manual.pages) - {Path(__file__).resolve()}
    expect_none(stale_mentions(CHECKOUT, sorted(sources)))


@pytest.mark.install
def test_links_resolve_in_the_archive(manual, installed_manual):
    names = [[page.name for page in copy.pages.values()] for copy in (manual, installed_manual)]
    assert names[0] == names[1]
    expect_none(installed_manual.broken_links())


@pytest.mark.install
def test_named_headers_exist_in_the_archive(installed_manual, release):
    include = release / "include"
    headers = {str(file.relative_to(include)) for file in include.rglob("*.h")}
    # The header of such a component holds its program's path, so the user's build generates it.
    for spec in release.glob("share/penstock/components/analysis/*.yaml"):
        headers.add(f"penstock/components/analysis/{spec.stem}.h")
    expect_none(installed_manual.missing_headers(headers))


# The rest shows on small manuals that each check finds its fault, and only that.


@pytest.fixture
def small(tmp_path, cmark):
    """small(readme, {name: text}) writes a manual and reads it."""

    def write(readme, others=None):
        for name, text in ({"README.md": readme, "CHANGELOG.md": ""} | (others or {})).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return Manual(tmp_path, cmark)

    return write


def places(faults):
    return [fault.partition(": ")[0] for fault in faults]


@pytest.mark.parametrize(
    ("block", "is_quote"),
    [
        ("```cpp\nOne();\n    Two();\n```", True),
        ("```text\nFour();\n```", True),
        ("```cpp\nOne();\nThree();\n```", False),
        ("```cpp\nOne(\n```", False),
        ("```cpp\n```", False),
        ("~~~C++ title\nFour();\n~~~", False),
        ("````cxx\nFour();\n````", False),
        ("> ```cc\n> Four();\n> ```", False),
        ("```\nFour();\n```", False),
        ("    Four();", False),
    ],
)
def test_finds_cpp_that_is_no_quote(small, tmp_path, block, is_quote):
    manual = small(f"Text.\n\n{block}\n", {"a.cc": "  One();\n  Two();\n  Three();\n"})
    faults = manual.misquoted_cpp([tmp_path / "a.cc"])
    assert places(faults) == ([] if is_quote else ["README.md:3"])


def test_a_file_that_no_target_compiles_has_no_target(small, tmp_path):
    texts = dict.fromkeys(["examples/stray.cc", "examples/used.h", "examples/unused.h"], "")
    small("", texts | {"examples/a.cc": '#include "examples/used.h"\n'})
    rules = """<query><rule name="//examples:a">
      <list name="srcs">
        <label value="//examples:a.cc"/><label value="//examples:unused.h"/>
      </list>
      <list name="data"><label value="//examples:stray.cc"/></list>
    </rule></query>"""
    assert compiling_targets(tmp_path, rules) == {
        tmp_path / "examples/a.cc": "//examples:a",
        tmp_path / "examples/used.h": "//examples:a",
    }


@pytest.mark.parametrize(
    ("text", "is_quote"),
    [
        ("# steps/a.yaml\nb:\n  c: 1", True),
        ("b: 2", True),
        ("# a.yaml\nb:\n  c: 2", False),
        ("# a.yaml\nb:\nc: 1", False),
        ("# other.yaml\nb:", False),
    ],
)
def test_finds_yaml_that_is_no_quote(small, tmp_path, text, is_quote):
    manual = small(f"```yaml\n{text}\n```\n", {"steps/a.yaml": "a:\n  b:\n    c: 1\n"})
    faults = manual.misquoted_yaml([tmp_path / "steps/a.yaml"])
    assert places(faults) == ([] if is_quote else ["README.md:1"])


@pytest.mark.parametrize(
    ("link", "resolves"),
    [
        ("[a](docs/a%20b.md#a-body-in-c)", True),
        ("[a](<docs/a b.md#run_id--more-1>)", True),
        ("[a](#top) [b](docs) [c](https://example.com/gone.md) `[d](gone.md)`", True),
        ("[a](docs/gone.md)", False),
        ("![a](docs/gone.png)", False),
        ('<img src="docs/gone.png">', False),
        ("[a][b]\n\n[b]: docs/gone.md", False),
        ("[a](docs/a%20b.md#run_id--more-2)", False),
        ("[a](docs/a%20b.md#comment)", False),
        ("[a](#Top)", False),
        ("[a](sdk/a.h)", False),
    ],
)
def test_finds_a_broken_link(small, link, resolves):
    page = "# A body in C++\n" + "## `run_id` & *more*\n" * 2 + "```sh\n# comment\n```\n"
    manual = small(f"# Top\n\nText,\nand {link}\n", {"docs/a b.md": page, "sdk/a.h": ""})
    assert places(manual.broken_links()) == ([] if resolves else ["README.md:4"])


def test_finds_pages_that_link_only_to_each_other(small):
    pages = {
        "docs/a.md": "[Changes](../CHANGELOG.md)",
        "docs/b.md": "[C](deep/c.md)",
        "docs/deep/c.md": "[B](../b.md)",
    }
    faults = small("[A](docs/a.md)", pages).unreachable_pages()
    assert places(faults) == ["docs/b.md:1", "docs/deep/c.md:1"]


def test_finds_a_missing_header(small):
    manual = small("| Header |\n|---|\n| `penstock/sdk/a.h` |\n| `penstock/sdk/b.h` |\n")
    assert list(manual.missing_headers({"penstock/sdk/a.h"})) == [
        "README.md:4: there is no header penstock/sdk/b.h"
    ]


def test_finds_a_mention_of_a_missing_page(small, tmp_path):
    small("", {"docs/a.md": "", "a.cc": "// See docs/a.md.\n// See docs/guide/gone.md.\n"})
    assert list(stale_mentions(tmp_path, [tmp_path / "a.cc"])) == [
        "a.cc:2: there is no page docs/guide/gone.md"
    ]
