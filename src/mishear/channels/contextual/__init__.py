"""The default channel: errors that sound like the speech and read like the recogniser.

It plans a run of errors (`where`), chooses what each is heard as (`what`), and keeps the run by how
like a real one it is (`plausibility`). Each choice is a small network that sees sound, general
language, and the recogniser's own `record`.
"""

from mishear.channels.contextual.channel import ContextualChannel

__all__ = ["ContextualChannel"]
