"""Each channel's word error rate at a ladder of odds, by which `wer` is set with no input."""

import math

import numpy as np

from mishear.errors import MishearError
from mishear.model.folder import Model

_TOLERANCE = 0.03


def odds_on_curve(model: Model, channel: str, as_published: bool, wer: float) -> float:
    log_odds, rates = np.array(model.manifest["dial"][curve_name(channel, as_published)]).T
    rates = np.maximum.accumulate(np.maximum(rates, 1e-9))
    if wer * (1 - _TOLERANCE) > rates[-1]:
        raise MishearError(
            f"this channel cannot reach a word error rate of {wer:g}: "
            f"the nearest is {rates[-1]:.3g}"
        )
    if wer < rates[0]:
        return math.exp(log_odds[0]) * wer / rates[0]
    return math.exp(np.interp(math.log(wer), np.log(rates), log_odds))


def curve_name(channel: str, as_published: bool) -> str:
    return f"{channel} as published" if as_published and channel == "fragment" else channel
