"""Pietquin's task: an invented table of 350 computers, and a recogniser for their attributes."""

from functools import lru_cache
from random import Random
from statistics import fmean
from types import SimpleNamespace
from typing import Any

from mishear import Simulator
from mishear.dialogue import Domain, Habits
from mishear.dialogue.hearing import act_text
from mishear.text.acts import Item, Part, parse_act

ATTRIBUTES = {
    "note_desk": ["notebook", "desktop"],
    "pc_mac": ["pc", "mac"],
    "proc_type": ["pentium", "celeron", "athlon", "duron", "xeon", "crusoe", "cyrix", "powerpc"],
    "proc_speed": ["600", "650", "667", "700", "733", "750", "800", "850", "866", "900", "933"],
    "ram_size": ["64", "128", "256", "512"],
    "hdd_size": ["10", "15", "20", "30", "40", "60", "80"],
    "brand": ["acer", "asus", "compaq", "dell", "gateway", "sony", "toshiba", "nec", "apple"],
}
MACINTOSH = {"pc_mac": "mac", "proc_type": "powerpc", "brand": "apple"}
COMPUTERS = 350
_LETTERS_FOR_DIGITS = str.maketrans("0123456789", "zjklqrvwxy")

# A goal is a whole record, and only the system ends the call.
BUYERS = Habits(
    constraints=(7,), requests=(0,), patience=(100,), impossible=0, alternative=0, silence=0
)

TASKS = {
    **dict.fromkeys(["note_desk", "pc_mac", "yes_no"], "binary"),
    **dict.fromkeys(["proc_speed", "ram_size", "hdd_size"], "numbers"),
    **dict.fromkeys(["proc_type", "brand"], "keywords"),
    "open": "free speech",
}
SLOT_OF = {value: slot for slot, values in ATTRIBUTES.items() for value in values}
ANSWERS = {"yes": "affirm", "no": "negate"}
GRAMMARS = {
    name: tuple(words)
    for name, words in (ATTRIBUTES | {"yes_no": ANSWERS, "open": SLOT_OF}).items()
}


def computer_shop() -> Domain:
    """Distinct configurations, a fifth of them Macintoshes."""
    random, records = Random(0), {}
    while len(records) < COMPUTERS:
        record = {
            slot: random.choice([value for value in values if value != MACINTOSH.get(slot)])
            for slot, values in ATTRIBUTES.items()
        }
        record |= MACINTOSH if random.random() < 0.2 else {}
        records[" ".join(record.values())] = record
    return Domain(ATTRIBUTES, [{"name": name} | record for name, record in records.items()])


class Keywords:
    """Hears each value, yes and no as one word of the grammar that the system's prompt sets.

    A turn's confidence is the mean of its words'. `log` takes every recognition, if given.
    """

    def __init__(self, simulator: Simulator, log: list[dict[str, Any]] | None = None) -> None:
        self.probability = simulator.probability
        self.simulator, self._log = simulator, log
        self._constrained = simulator.channel_name == "phonetic"

    def hear_act(self, act: str, *, id: str, dialogue: str, turn: int, system_act: str) -> Any:
        words = enumerate(_keywords(act, system_act))
        heard = [self.recognise(word, grammar, f"{id}/{n}") for n, (word, grammar) in words]
        parts = [Part(ANSWERS[word]) for word, _ in heard if word in ANSWERS]
        items = tuple(Item(SLOT_OF[word], word) for word, _ in heard if word in SLOT_OF)
        parts += [Part("inform", items)] * bool(items)
        entry = {
            "heard_act": act_text(tuple(parts)) or "null()",
            "confidence": fmean(score for _, score in heard),
        }
        return SimpleNamespace(nbest=[entry])

    def recognise(self, word: str, grammar: str, id: str) -> tuple[str, float]:
        phrases, task = GRAMMARS[grammar], TASKS[grammar]
        if self._constrained:
            heard = self.simulator.hear(word, id=id, task=task, grammar=phrases)
            result = heard.hypothesis
        else:  # `fixed` and `task` know nothing of grammars: a wrong word is any other of this one.
            heard = self.simulator.hear(one_word(word), id=id, task=task)
            result = heard.hypothesis and word
            if heard.hypothesis not in ("", one_word(word)):
                result = Random(id).choice([phrase for phrase in phrases if phrase != word])
        if self._log is not None:
            turn = {"reference": word, "hypothesis": result, "confidence": heard.confidence}
            self._log.append(turn | {"task": task, "grammar": grammar})
        return result, heard.confidence


def one_word(value: str) -> str:
    """Spelt in letters, or "667" would be read aloud as several words, each at risk."""
    return value.translate(_LETTERS_FOR_DIGITS)


@lru_cache(maxsize=1 << 14)
def _keywords(act: str, system_act: str) -> list[tuple[str, str]]:
    """Each word said, with the name of its grammar."""
    prompt = parse_act(system_act)[0]
    grammar = prompt.items[0].slot if prompt.type == "request" else "open"
    parts = parse_act(act)
    answers = [(word, "yes_no") for word, kind in ANSWERS.items() if kind == parts[0].type]
    return answers + [(item.value, grammar) for part in parts for item in part.items]
