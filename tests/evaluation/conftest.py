import random

import pyarrow as pa
import pytest

from mishear.corpus.settings import LearnSettings
from mishear.dialogue import dialogues_about
from mishear.evaluation.assessment import evaluate
from mishear.evaluation.trial import load_channels
from mishear.learning.fitting import learn

FOODS = {"thai": "tie", "greek": "great", "french": "fresh", "indian": "in the end"}
AREAS = {"north": "not", "east": "least", "west": "best"}
SLIPS = FOODS | AREAS | {"want": "won", "the": "", "please": "please uh", "phone": "fun"}


def make_logs(dialogues, seed):
    """Calls to an imaginary recogniser, which has good and bad dialogues."""
    rng, rows = random.Random(seed), []
    for number in range(dialogues):
        rate, success = rng.choice([(0.1, True), (0.3, True), (0.6, False)])
        food, area = rng.choice(list(FOODS)), rng.choice(list(AREAS))
        script = [
            (f"inform(food={food})", f"i want {food} food please"),
            (f"inform(area={area})", f"somewhere in the {area}"),
            ("request(phone)", "what is the phone number"),
            ("bye()", "goodbye"),
        ]
        for turn, (act, said) in enumerate(script):
            heard = [SLIPS.get(w, w) if rng.random() < rate else w for w in said.split()]
            right = heard == said.split()
            rows.append(
                {
                    "id": f"{seed}/{number}/{turn}",
                    "dialogue": f"{seed}/{number}",
                    "turn": turn,
                    "act": act,
                    "reference": said,
                    "hypothesis": " ".join(filter(None, heard)),
                    "confidence": rng.betavariate(5, 2) if right else rng.betavariate(2, 4),
                    "success": success,
                }
            )
    return pa.Table.from_pylist(rows)


@pytest.fixture(scope="package")
def learned_logs():
    return make_logs(250, seed=1)


@pytest.fixture(scope="package")
def logs():
    return make_logs(150, seed=2)


@pytest.fixture(scope="package")
def model(learned_logs):
    return learn([learned_logs], LearnSettings())


@pytest.fixture(scope="package")
def channels(model):
    every = load_channels(model)
    return {name: every[name] for name in ("contextual", "fixed")}


@pytest.fixture(scope="package")
def report(channels, logs):
    return evaluate(channels, [logs], dialogues_about)
