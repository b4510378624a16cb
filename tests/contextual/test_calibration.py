import numpy as np
import pyarrow as pa
import pytest

from mishear.channels.contextual.calibration import calibrate
from mishear.channels.contextual.effects import fit_effects
from mishear.model.folder import Model


@pytest.mark.parametrize("slope", [0.3, 0.65, 1.0])
@pytest.mark.parametrize("gap", [-0.5, 0.03, 0.2])
def test_calibration_reaches_the_real_rate_in_a_few_trials(slope, gap):
    real, shifts = np.ones(1000), []

    def trial(part):
        shifts.append(part.manifest["contextual"]["shift"])
        return real[None] * np.exp(slope * shifts[-1] - gap)

    effects = fit_effects(np.zeros((1000, 5), np.int64), real, real)[0]
    start = Model({"contextual": {"shift": 0.0}}, {"effects": effects})
    fitted = calibrate(start, pa.table({"reference": ["a"] * 1000}), real, trial)
    assert len(shifts) <= 3
    assert trial(fitted).mean() == pytest.approx(1, abs=0.01)
