"""What a model holds, in a few lines for people."""

from mishear.model.folder import Model
from mishear.semantics.summary import describe


def summary(model: Model) -> list[str]:
    corpus, channels = model.manifest["corpus"], model.manifest["channels"]
    vocabulary = model.tables["vocabulary"].height
    facts = {
        "Corpus": f"{corpus['turns']:,} turns, {corpus['words']:,} words, {vocabulary:,} distinct"
    }
    if corpus["pairs"]:
        facts["Errors"] = (
            f"{corpus['errors'] / corpus['words']:.1%} of words, "
            f"in {corpus['wrong_turns'] / corpus['pairs']:.1%} of turns"
        )
    facts["Channels"] = ", ".join([f"{channels[0]} (default)", *channels[1:]])
    facts["Confidence"] = _confidence(model)
    facts["N-best lists"] = (
        "fitted to the logs" if "lattice" in model.manifest else "made from the 1-best"
    )
    facts |= describe(model.tables)
    return [f"{name + ':':<14}{fact}" for name, fact in facts.items()]


def _confidence(model: Model) -> str:
    if "confidence" not in model.manifest:
        return "not in the logs"
    ceiling = model.manifest["confidence"]["ceiling"]
    return f"from 0 to {ceiling:g}" if ceiling else "log scores"
