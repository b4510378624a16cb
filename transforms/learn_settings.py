"""Settings for a pipeline that learns: checked at its start, and completed on a worker."""

from dataclasses import replace
from typing import Any, Literal

from mishear.corpus.settings import MIN_CALLERS, LearnSettings, UserFile
from mishear.language.learn import parse_language
from mishear.semantics.ontology import parse_ontology
from mishear.storage.files import absolute, read_file
from mishear.storage.models import locate_model, read_model


def learn_settings(
    channel: str | None = None,
    language: str | None = None,
    min_callers: int = MIN_CALLERS,
    base: str | None = None,
    **paths: str | None,
) -> LearnSettings:
    """The settings of `mishear learn`, for `FitModel` and its blocks.

    `paths` are of `lm`, `ontology`, `lexicon` and `tasks`, and are checked at once.
    """
    files: dict[str, Any] = {
        n: UserFile(path, read_file(path)) for n, path in paths.items() if path
    }
    for option, parse in (("lm", parse_language), ("ontology", parse_ontology)):
        if option in files:
            parse(files[option].content, files[option].name)
    # The language model and the base may be large, so a worker reads them, by their paths.
    if "lm" in files:
        files["lm"] = UserFile(absolute(files["lm"].name))
    if base is not None:
        read_model(base)
        files["base"] = locate_model(base)
    return LearnSettings(channel, language, min_callers=min_callers, **files)


def with_large_files(settings: LearnSettings) -> LearnSettings:
    lm, base = settings.lm, settings.base
    return replace(
        settings,
        lm=UserFile(lm.name, read_file(lm.name)) if lm and not lm.content else lm,
        base=read_model(base) if isinstance(base, str) else base,
    )


def learning_purpose(settings: LearnSettings) -> Literal["learn", "text"]:
    """What to read a corpus for: Pietquin's channels can do without a recogniser's logs."""
    return "text" if settings.channel in ("phonetic", "task", "fixed") else "learn"
