import json

import pyarrow as pa
import pytest

from mishear.corpus.settings import LearnSettings, UserFile
from mishear.learning.fitting import learn
from mishear.semantics.withholding import PHRASE_TABLES

FOODS = ["thai", "french", "indian", "korean", "italian", "north american"]
PRICES = {"cheap": "cheap", "expensive": "expensive", "moderate": "moderately priced"}


def restaurant_turns():
    turns = [
        ("request(phone)", "what is the phone number"),
        ("request(addr)", "what is the address"),
        ("request(addr,phone)", "the address and the phone number"),
        ("request(postcode)", "what is the post code"),
        ("thankyou()|bye()", "thank you goodbye"),
        ("affirm()", "yes"),
        ("null()", "um"),
        ("inform(area=dontcare)", "any part of town"),
        ("inform(area=dontcare)", "wherever"),
        ("inform(this=dontcare)", "i dont mind"),
        ("inform(this=dontcare)", "whatever"),
    ] * 3
    for area in ("north", "east", "west"):
        turns.append((f"inform(area={area})", f"in the {area} part of town"))
    for food in FOODS:
        turns.append((f'inform(food="{food}")', f"i want {food} food"))
        turns.append((f'deny(food="{food}")', f"not {food} food"))
        for price, words in PRICES.items():
            article = "an" if price == "expensive" else "a"
            act = f'inform(food="{food}",pricerange={price})'
            turns.append((act, f"{article} {words} restaurant serving {food} food"))
    return turns


@pytest.fixture(scope="session")
def act_tables():
    """The utterance model and the decoders of some public turns."""

    def of(turns, ontology=None):
        given = ontology and UserFile("ontology", json.dumps(ontology).encode())
        model = learn([turns], LearnSettings("fixed", ontology=given, min_callers=1))
        return model.part("decoder_*", *PHRASE_TABLES).tables

    return of


@pytest.fixture(scope="session")
def fit(act_tables):
    """Tables from rows of act and reference, then hypothesis and heard act if given."""

    def fit_rows(rows, ontology=None):
        names = ["act", "reference", "hypothesis", "heard_act"]
        turns = pa.table(dict(zip(names, zip(*rows, strict=True), strict=False)))
        return act_tables(turns, ontology)

    return fit_rows


@pytest.fixture(scope="session")
def turns():
    return restaurant_turns()


@pytest.fixture(scope="session")
def tables(fit, turns):
    return fit(turns, {"food": ["basque", "modern european"], "near": ["old mill", "station"]})
