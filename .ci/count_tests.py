"""Prints the number of test cases that passed and failed, and exits 1 unless all is well.

Whatever fails without a failing case (a build, a crash, the lint) counts as one failure.
So does a skipped case, and a test program that ran no case, since neither has checked anything.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    faulty = any(case.find(tag) is not None for tag in ("failure", "error", "skipped"))
    return "failed" if faulty or case.get("status") == "notrun" else "passed"


def count_cases(junit: Path) -> Counter[str]:
    try:
        return Counter(map(outcome, ElementTree.parse(junit).iter("testcase")))
    except (OSError, ElementTree.ParseError) as error:
        print(f"error: cannot read {junit}: {error}", file=sys.stderr)
        return Counter(failed=1)


def with_verdict(counts: Counter[str], *, succeeded: bool) -> Counter[str]:
    return counts if succeeded else counts | Counter(failed=1)


def of_tests(cases: Counter[str], *, succeeded: bool) -> Counter[str]:
    return with_verdict(cases, succeeded=succeeded and cases.total() > 0)


def count_bazel(build_events: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    if not build_events.exists():
        return Counter(failed=1)
    for event in map(json.loads, build_events.read_text().splitlines()):
        if "completed" in event and not event["completed"].get("success"):
            counts["failed"] += 1
        if result := event.get("testResult"):
            cases: Counter[str] = Counter()
            for file in result.get("testActionOutput", []):
                if file["name"] == "test.xml":
                    cases += count_cases(Path(unquote(urlparse(file["uri"]).path)))
            counts += of_tests(cases, succeeded=result.get("status") == "PASSED")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bazel", nargs=2, required=True, metavar=("STATUS", "BUILD_EVENTS"))
    parser.add_argument("--lint", required=True, metavar="STATUS")
    parser.add_argument("--conformance", nargs=2, required=True, metavar=("STATUS", "JUNIT"))
    steps = parser.parse_args()
    counts = (
        of_tests(count_bazel(Path(steps.bazel[1])), succeeded=steps.bazel[0] == "0")
        + with_verdict(Counter(), succeeded=steps.lint == "0")
        + of_tests(count_cases(Path(steps.conformance[1])), succeeded=steps.conformance[0] == "0")
    )
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
