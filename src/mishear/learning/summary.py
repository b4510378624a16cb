"""What a model learned, and how far to trust it, in sentences."""

from collections.abc import Iterator

from mishear.corpus.privacy import WITHHELD
from mishear.learning.base import all_learned
from mishear.migration import upgrade
from mishear.model.folder import Model
from mishear.semantics.summary import describe

_BY_CHANCE = 0.01  # The share of turns that any two files may have in common.
_LESSONS = {
    0: "give only a rough error rate: learn on top of a ready-made model, with --base",
    200: "teach how often the recogniser errs, but little of what each word becomes",
    2_000: "teach where the recogniser errs, and what its commonest words become",
    20_000: "teach where the recogniser errs, and what most of the words in use become",
}
"""By the number of errors from which each holds."""


def summary(model: Model) -> list[str]:
    model = upgrade(model)
    return [
        *_corpus(model),
        *_reach(model),
        *_privacy(model),
        *_blocks(model),
        *describe(model.tables),
    ]


def _corpus(model: Model) -> Iterator[str]:
    corpus, base = model.manifest["corpus"], model.manifest.get("base")
    on_top = f", on top of a model of {_many(base['turns'], 'turn')}" if base else ""
    turns, words = _many(corpus["turns"], "turn"), _many(corpus["words"], "word")
    yield f"Learned from {turns} and {words}{on_top}."
    if (seen := model.manifest.get("seen_by_base", 0)) >= _BY_CHANCE:
        yield f"The base had already seen about {seen:.0%} of these turns, which now count twice."
    if corpus["pairs"]:
        yield (
            f"The recogniser misheard {corpus['errors'] / corpus['words']:.1%} of words, "
            f"in {corpus['wrong_turns'] / corpus['pairs']:.1%} of turns."
        )


def _reach(model: Model) -> Iterator[str]:
    totals, words = all_learned(model), model.tables["vocabulary"]
    if not totals["pairs"]:
        yield "There were no hypotheses, so its error rates are assumed, not learned."
    elif not totals["errors"]:
        yield "The logs hold no errors, so they teach nothing about them."
    else:
        lesson = _LESSONS[max(least for least in _LESSONS if least <= totals["errors"])]
        yield f"With {_many(totals['errors'], 'error')}, its logs {lesson}."
    # Good and Turing: words that were seen once are about as likely as words not yet seen.
    said = words["said"].to_numpy()
    new = said[(said == 1) | (words["word"] == WITHHELD).to_numpy()].sum() / totals["words"]
    known = _many(int((words["word"] != WITHHELD).sum()), "word")
    yield f"It knows {known}. About {new:.0%} of words in more such speech will be new to it."


def _privacy(model: Model) -> Iterator[str]:
    privacy = model.manifest["privacy"]
    if privacy["min_callers"] == 1:
        yield "The logs count as public: any of their wording may be stored and replayed."
        return
    words = model.tables["vocabulary"]
    rare = int((~words["common"] & (words["word"] != WITHHELD)).sum())
    if privacy.get("by_rows"):
        yield (
            f"Wording that fewer than {privacy['min_callers']} rows have is not replayed, but this "
            "folder of format 1 still holds it: learn again before you share the model."
        )
        return
    yield (
        f"Wording that fewer than {privacy['min_callers']} callers have is never replayed: "
        f"{_many(privacy['withheld'], 'word')} withheld, and {rare:,} kept only as evidence. "
        "For public data, give --min-callers 1."
    )


def _blocks(model: Model) -> Iterator[str]:
    default, *others = model.manifest["channels"]
    choice = f", or on request {', '.join(others)}" if others else ""
    yield f"It hears through the {default} channel{choice}."
    if "confidence" in model.manifest:
        ceiling = model.manifest["confidence"]["ceiling"]
        scale = f"run from 0 to {ceiling:g}" if ceiling else "are logarithms"
        yield f"Its confidence scores {scale}, as the logged ones do."
    else:
        yield "The logs held no confidence scores."
    if "list_edits" in model.tables:
        yield "Its n-best lists are fitted to the logged ones."


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
