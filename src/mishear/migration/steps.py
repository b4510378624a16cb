"""The steps from format 1 to today's, in order."""

from collections.abc import Callable

from mishear.corpus.privacy import Privacy
from mishear.forking import fork_safe
from mishear.migration import acts, channels, contextual
from mishear.migration.words import upgrade_words
from mishear.migration.writing import upgrade_writing
from mishear.model.folder import FORMAT_VERSION, Model

Step = Callable[[Model, Model, Privacy], Model]
"""From the model as stored, the model so far and its privacy rule, to the part that changes."""

STEPS: tuple[Step, ...] = (
    channels.upgrade_language_model,
    channels.upgrade_fragments,
    channels.upgrade_merges,
    channels.upgrade_tasks,
    contextual.upgrade_contextual,
    acts.upgrade_phrases,
    acts.upgrade_decoders,
    upgrade_writing,
)


@fork_safe
def run_steps(stored: Model) -> Model:
    words, privacy = upgrade_words(stored)
    model = stored | words | Model({"version": FORMAT_VERSION})
    for step in STEPS:
        model |= step(stored, model, privacy)
    kept = {name: table for name, table in model.tables.items() if name not in contextual.RETIRED}
    return Model(model.manifest, kept, model.files)
