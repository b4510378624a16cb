"""A report in a screen or two of plain text."""

import re
from collections.abc import Iterator, Sequence

from mishear.bots.edits import Stretch
from mishear.bots.report import BotReport, Changes
from mishear.reporting.estimate import Estimate

_RATES, _ROWS, _CASES = 30, 8, 3
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def summarise(report: BotReport) -> str:
    lines = [headline(report), *findings(report), *_tables(report), *_worst_cases(report)]
    return "\n".join(map(legible, lines))


def legible(text: str) -> str:
    """With escapes for the characters that a terminal would obey, or that XML cannot hold."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def headline(report: BotReport) -> str:
    if report.pass_rate is None:
        return "Nothing was measured" + ": no case passed on clean text" * (not report.interrupted)
    line, least = f"Pass rate {_rate(report.pass_rate)}", report.settings["fail_under"]
    if least is None:
        return line
    side = "at or above" if report.reaches(least) else "under"
    return f"{line}, {side} the {100 * least:g}% required"


def findings(report: BotReport) -> Iterator[str]:
    """The sentences that go under the headline."""
    if report.interrupted:
        yield "Interrupted: this is what had been measured."
    if report.samples:
        yield (
            f"{counted(report.samples, 'sample')} of {counted(len(report.cases), 'case')}, "
            f"at a word error rate of {report.wer:.1%}, took {counted(report.calls, 'call')}."
        )
    if count := len(report.clean_failures):
        yield f"The rate leaves out {counted(count, 'case')} that failed on clean text."
    if len(report.intents) == 1 < len(report.cases) and report.reaches(1) and not report.slots:
        yield f"The bot's answer to every text was {_short(report.intents[0].intent)}."
    if report.wrong_values:
        yield f"A slot got a wrong value in {counted(report.wrong_values, 'sample')}."
    if count := report.written_form_failures:
        yield (
            f"{counted(count, 'sample')} failed with every word right, "
            "on capitals, punctuation or the way a value was written."
        )
    if count := sum(error.texts for error in report.errors):
        yield f"The bot raised or overran in {counted(count, 'call')}."
    if report.changes:
        yield from _changes(report.changes)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def case_rate(rate: float | None) -> str:
    return "fails clean" if rate is None else f"{rate:.0%}"


def _changes(changes: Changes) -> Iterator[str]:
    counts = ", ".join(
        f"{count:,} {what}"
        for what, count in {
            "worse": len(changes.worse),
            "better": len(changes.better),
            "added": changes.added,
            "removed": changes.removed,
        }.items()
        if count
    )
    moved = "no case to compare"
    if change := changes.change:
        moved = "{:+.1f} points ({:+.1f} to {:+.1f})".format(
            *(100 * end for end in (change.value, change.low, change.high))
        )
        moved += f" on the {counted(changes.compared, 'case')} that both runs measured"
    yield f"Since the baseline: {moved}. Cases: {counts or 'none changed'}."
    if count := changes.heard_differently:
        yield f"The baseline heard {counted(count, 'case')} differently, so luck plays a part."


def _tables(report: BotReport) -> Iterator[str]:
    yield from _table(
        ["Intent", "Cases", "Pass rate"],
        [(it.intent, it.cases, _rate(it.pass_rate)) for it in report.intents],
        _RATES,
    )
    yield from _table(
        ["Slot", "Pass rate", "Wrong value", "No value", "Invented"],
        [(s.slot, _rate(s.pass_rate), s.wrong_value, s.no_value, s.invented) for s in report.slots],
        _RATES,
    )
    yield from _table(
        ["Intent", "Taken for", "Samples"],
        [(swap.expected, swap.answered, swap.samples) for swap in report.swaps],
    )
    yield from _table(
        ["Costly word", "Failures", "Heard as"],
        [
            (w.said or "(added)", round(w.failures), ", ".join(h or "(dropped)" for h in w.heard))
            for w in report.words
            if w.failures >= 0.5
        ],
    )
    yield from _table(
        ["Fails on clean text", "Expected", "Answer"],
        list(dict.fromkeys((it.said, it.expected, it.answer) for it in report.clean_failures)),
    )
    yield from _table(
        ["Bot's error", "Calls", "For example on"],
        [(error.cause, error.texts, error.example) for error in report.errors],
    )
    yield from _table(
        ["Setting", "Word error rate", "Pass rate"],
        [(f"{p.setting:g}", f"{p.wer:.1%}", _rate(p.pass_rate)) for p in report.curve],
    )
    worse = report.changes.worse if report.changes else []
    yield from _table(
        ["Worse than the baseline", "Before", "Now"],
        [(case.said, case_rate(case.before), case_rate(case.after)) for case in worse],
    )


def _worst_cases(report: BotReport) -> Iterator[str]:
    if report.worst:
        yield from ("", "Worst cases, with the smallest mishearing that breaks each")
    for worst in report.worst[:_CASES]:
        case, heard = worst.case, "".join(map(_marked, worst.smallest)).strip()
        yield f"  {case.id}: passed {case.passed} of {case.samples}"
        yield f"    said   {case.said}  ->  {_short(case.expected)}"
        yield f"    heard  {heard}  ->  {_short(worst.answer)}"


def _marked(part: Stretch) -> str:
    """As `mishear try` marks them."""
    if not part.edited:
        return part.heard
    words, mark = (part.heard, "*") if part.heard else (part.said, "~")
    return words.replace(words.strip(), f"{mark}{words.strip()}{mark}")


def _table(
    header: Sequence[str], rows: Sequence[Sequence[object]], most: int = _ROWS
) -> Iterator[str]:
    if not rows:
        return
    cells = [header, *([_short(legible(str(cell))) for cell in row] for row in rows[:most])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield ""
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    if len(rows) > most:
        yield f"and {len(rows) - most:,} more"


def _short(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def _rate(rate: Estimate | None) -> str:
    return f"{rate.value:.1%} ({100 * rate.low:.1f} to {rate.high:.1%})" if rate else ""
