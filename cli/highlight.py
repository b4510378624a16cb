"""Show what was heard against what was said, in a way that reads without colour too."""

from itertools import groupby

from rapidfuzz.distance import Levenshtein, Opcode
from rich.console import Console
from rich.text import Text

from mishear.text.pairs import is_heard_right
from mishear.text.tokens import tokenise

LEGEND = Text.assemble(("*misheard*", "bold red"), "  ", ("~dropped~", "dim"))

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def highlight(said: str, heard: str) -> Text:
    """The hypothesis, with *wrong or added words* marked and ~dropped words~ put back.

    Another way to write the same speech is not marked, as it is no word error.
    """
    tokens = tokenise([said, heard])
    data, first_heard = tokens.texts.data.tobytes(), int(tokens.offsets[1])
    ids, starts, stops = tokens.ids.tolist(), tokens.starts.tolist(), tokens.stops.tolist()
    bounds = tokens.texts.offsets.tolist()
    space = " " if " " in said or " " in heard else ""

    def between(start: int, stop: int) -> str:
        return printable(data[start:stop].decode())

    def is_rewritten(run: list[Opcode]) -> bool:
        """Whether the sentence is spoken alike with this run in it, as "July 9" and "9th" are."""
        first, last = run[0].src_start, run[-1].src_end
        start, stop = edges(first, last, 0)
        new = edges(first_heard + run[0].dest_start, first_heard + run[-1].dest_end, 1)
        changed = data[:start] + data[new[0] : new[1]] + data[stop : bounds[1]]
        return is_heard_right(said, changed.decode())

    def edges(first: int, last: int, text: int) -> tuple[int, int]:
        """The bytes of some words of a text, with the gap on each side."""
        start = stops[first - 1] if first > tokens.offsets[text] else bounds[text]
        return start, starts[last] if last < tokens.offsets[text + 1] else bounds[text + 1]

    marked, shown = Text(), bounds[1]
    opcodes = Levenshtein.opcodes(ids[:first_heard], ids[first_heard:])
    for right, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
        run = list(group)
        first, last = first_heard + run[0].dest_start, first_heard + run[-1].dest_end - 1
        if first > last:
            dropped = between(starts[run[0].src_start], stops[run[-1].src_end - 1])
            opening = first == first_heard
            marked.append("" if opening else space)
            marked.append(f"~{dropped}~", "dim")
            marked.append(space if opening and heard else "")
            continue
        marked.append(between(shown, starts[first]))
        words, shown = between(starts[first], stops[last]), stops[last]
        if right or is_rewritten(run):
            marked.append(words)
        else:
            marked.append(f"*{words}*", "bold red")
    return marked.append(between(shown, len(data)))


def console() -> Console:
    """Standard output, where lines stay whole however narrow the terminal or pipe."""
    return Console(soft_wrap=True, highlight=False, markup=False, emoji=False)


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return text.translate(_CONTROLS)
