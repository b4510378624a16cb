"""Open a model of format 1 as one of today's format, in memory. Its folder is not touched."""

from mishear.model.folder import FORMAT_VERSION, Model


def upgrade(model: Model) -> Model:
    """A model of today's format is returned as it is."""
    if model.manifest.get("version", FORMAT_VERSION) >= FORMAT_VERSION:
        return model
    from mishear.migration.steps import run_steps  # They import the channels' learning code.

    return run_steps(model)
