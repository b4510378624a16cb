"""A report as JUnit XML, which CI servers show: a test for the whole run, and one for each case."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mishear.bots.report import BotReport
from mishear.bots.summary import headline, legible, summarise


def render_junit(report: BotReport) -> bytes:
    """A case fails under the required rate, or with none, if any sample does.

    One that fails on clean text is an error instead.
    """
    least = report.settings["fail_under"]
    suite = Element("testsuite", name="mishear")
    whole = SubElement(suite, "testcase", classname="mishear", name="pass rate")
    if report.interrupted or not report.reaches(least):
        message = "Interrupted" if report.interrupted else headline(report)
        _explain(whole, "error" if report.interrupted else "failure", message, ())
    SubElement(whole, "system-out").text = summarise(report)

    for case in report.cases:
        test = _add_test(suite, case.intent, case.said)
        if case.passed / case.samples < (1 if least is None else least):
            lines = (f"heard {it.heard}  ->  {it.answer}  ({it.samples})" for it in case.failures)
            message = f"passed {case.passed} of {case.samples} samples"
            _explain(test, "failure", message, [f"said  {case.said}  ->  {case.expected}", *lines])
    for broken in report.clean_failures:
        sides = f"expected {broken.expected}", f"answered {broken.answer}"
        _explain(_add_test(suite, "clean text", broken.said), "error", "fails on clean text", sides)

    found = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    counts = {name: str(len(suite.findall(path))) for name, path in found.items()}
    suite.attrib.update(counts)
    root = Element("testsuites", counts)
    root.append(suite)
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True)


def _add_test(suite: Element, group: str, said: str) -> Element:
    """Named by its text, so that a server's history of it outlasts changes to the file."""
    return SubElement(suite, "testcase", classname=legible(f"mishear.{group}"), name=legible(said))


def _explain(test: Element, kind: str, message: str, lines: Iterable[str]) -> None:
    SubElement(test, kind, message=message).text = "\n".join(map(legible, lines))
