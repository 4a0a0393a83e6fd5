"""Test results as JUnit XML."""

from __future__ import annotations

from typing import NamedTuple


class TestResult(NamedTuple):
    """Its texts are fit to print."""

    file: str
    name: str
    seconds: float
    failure: list[str]  # its first line sums it up; none if the case passed


def as_junit(results: list[TestResult]) -> str:
    """One suite for each file."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    root = Element("testsuites", {"name": "hooklint", **_totals(results)})
    for file in dict.fromkeys(each.file for each in results):
        own = [each for each in results if each.file == file]
        suite = SubElement(root, "testsuite", {"name": file, **_totals(own)})
        for each in own:
            case = SubElement(suite, "testcase", name=each.name, classname=file, file=file, time=f"{each.seconds:.3f}")
            if each.failure:
                SubElement(case, "failure", message=each.failure[0]).text = "\n".join(each.failure)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}'


def _totals(results: list[TestResult]) -> dict[str, str]:
    failures, seconds = sum(bool(each.failure) for each in results), sum(each.seconds for each in results)
    return {"tests": str(len(results)), "failures": str(failures), "errors": "0", "time": f"{seconds:.3f}"}
