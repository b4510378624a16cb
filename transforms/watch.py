"""On its way out: steps need no watching."""

from contextlib import nullcontext


class Watch:
    working = nullcontext


def watch_of(pipeline: object) -> Watch:
    return Watch()
