import json
from collections import Counter
from itertools import combinations

import pytest

from mishear.dialogue import World, domain_from_acts, read_domain, rule_policy, tourist_domain
from mishear.errors import MishearError

ONTOLOGY = {"stars": ["3", "4"], "condition": ["new", "NA"], "score": [], "colour": ["red"]}


@pytest.fixture
def read(tmp_path):
    def read(content, name="items.csv"):
        (tmp_path / "ontology.json").write_text(json.dumps(ONTOLOGY))
        (tmp_path / name).write_bytes(content.encode())
        return read_domain(tmp_path / "ontology.json", tmp_path / name)

    return read


def test_matching_agrees_with_a_scan():
    domain = tourist_domain()
    pairs = [(slot, value) for slot, values in domain.slots.items() for value in values[:3]]
    for wanted in map(dict, [(), *combinations(pairs, 2)]):
        scanned = [name for name, item in domain.items.items() if wanted.items() <= item.items()]
        assert domain.matching(wanted) == sorted(scanned)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "name,stars,condition,score\nritz,5,NA,007\nvine,3,,\n"),
        ("a.csv", "\ufeffName;stars;condition;score\r\n\r\nritz; 5;NA;007\r\nvine;3;;\r\n"),
        (
            "a.jsonl",
            '{"name": "ritz", "stars": 5, "condition": "NA", "score": "007"}\n'
            '{"name": "vine", "stars": 3}\n',
        ),
    ],
)
def test_tables_as_people_save_them(read, name, content):
    domain = read(content, name)
    assert domain.items == {
        "ritz": {"stars": "5", "condition": "NA", "score": "007"},
        "vine": {"stars": "3"},
    }
    assert domain.slots == {"stars": ["3", "4", "5"], "condition": ["new", "NA"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title,stars\nritz,3\n", "no column 'name'"),
        ("name,stars\nritz,3\nritz,4\n", "item 2 repeats the name 'ritz'"),
        ("name,stars\nritz,3\n,4\n", "item 2 has no 'name'"),
        ("name,rooms\nritz,3\n", "item 1 has none of the ontology's slots"),
        ("name,stars\n", "no rows"),
    ],
)
def test_bad_tables_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(MishearError, match=rf"items\.csv.*{cause}"):
        read(content)


def test_a_domain_from_acts_has_values_as_often_as_they_were_said():
    acts = ["inform(food=thai)"] * 9 + ["reqalts()|inform(food=greek)", "request(phone)"]
    domain = domain_from_acts([*acts, "inform(this=dontcare)", "inform(food=dontcare)"])
    assert {slot: sorted(values) for slot, values in domain.slots.items()} == {
        "food": ["greek", "thai"]
    }
    foods = Counter(item["food"] for item in domain.items.values())
    assert foods["thai"] == pytest.approx(90, abs=8)
    call = World(domain).start("").run(rule_policy)
    assert call.success and call.user.goal.requests == ["phone"]


def test_users_ask_only_about_what_the_ontology_calls_requestable():
    world = World(tourist_domain())
    asked = {slot for n in range(200) for slot in world.start(str(n)).user.goal.requests}
    assert {"phone", "area"} <= asked and "type" not in asked


def test_an_ontology_names_its_booking_slots(tmp_path):
    path, slots = tmp_path / "o.json", {"food": ["thai"], "day": ["monday", "friday"]}
    path.write_text(json.dumps({"informable": slots, "bookable": ["day"]}))
    domain = read_domain(path)
    assert (domain.slots, domain.booking) == ({"food": ["thai"]}, {"day": ["monday", "friday"]})
    path.write_text(json.dumps({"informable": slots, "bookable": ["hour"]}))
    with pytest.raises(MishearError, match=r"o\.json: 'bookable' must list"):
        read_domain(path)


def test_bare_intents_make_no_domain():
    with pytest.raises(MishearError, match="a slot with values"):
        domain_from_acts(["PlayMusic", "request(phone)"])
