import json
import re
import signal
import time
from dataclasses import asdict
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, ttest_1samp

from mishear import MishearError
from mishear.bots.blame import MOST_CALLS
from mishear.bots.cases import read_cases
from mishear.bots.edits import find_stretches, with_edits
from mishear.bots.junit import render_junit
from mishear.bots.page import render_page
from mishear.bots.rates import mean_change, pass_rate
from mishear.bots.summary import summarise

HEARINGS = {
    "pay ann": ["pay ann", "pay dan", "pay", "play ann"],
    "my balance": ["my balance", "the balance", "my Balance.", "my crash"],
    "hello": ["hello"] * 4,
}
CASES = [
    {"text": "pay ann", "intent": "pay", "slots": {"to": "Ann"}},
    {"text": "my balance"},
    {"text": "hello", "intent": "greet"},
]


def bank(text):
    words = text.split()
    if "crash" in words:
        raise RuntimeError("down")
    intent = next((word for word in words if word in ("pay", "balance")), "unknown")
    return {"intent": intent, "slots": {"to": [word for word in words if word in ("ann", "dan")]}}


def heard(worst):
    return "".join(part.heard for part in worst.smallest).strip()


def test_a_worked_example(scripted):
    report = scripted(HEARINGS, bank, CASES)
    assert (report.pass_rate.value, report.intent_rate.value) == (3 / 8, 5 / 8)
    assert (report.samples, report.calls, report.wer) == (8, 9, 5 / 16)
    assert (report.wrong_values, report.written_form_failures) == (1, 1)
    assert [(it.intent, it.pass_rate.value) for it in report.intents] == [
        ("pay", 0.25),
        ("balance", 0.5),
    ]
    [slot] = report.slots
    assert (slot.slot, slot.pass_rate.value, slot.wrong_value, slot.no_value) == ("to", 0.5, 1, 1)
    assert {(it.expected, it.answered) for it in report.swaps} == {
        ("pay", "unknown"),
        ("balance", "unknown"),
    }
    assert [(it.said, it.answer) for it in report.clean_failures] == [("hello", "unknown")]
    assert [(it.cause, it.example) for it in report.errors] == [("RuntimeError: down", "my crash")]
    assert (report.words[0].said, report.words[0].failures) == ("ann", 2)


@pytest.mark.parametrize(
    "labels",
    [
        {"slots": {"to": "ann", "amount": None}},
        {"slots": '{"to": "ann"}'},
        {"slots": "{'to': 'ann'}"},
        {"slots": "O B-to"},
        {"tokens": ["pay", "ann"], "ner_tags": ["O", "B-to"]},
        {"entities": [{"start": 4, "end": 7, "entity": "to", "value": None}]},
        {"Entities": '[[4, 7, "to"]]'},
        {"entities": [{"entity": "to", "value": "ann"}], "slots": float("nan")},
    ],
)
def test_slots_are_read_however_they_are_labelled(labels):
    assert read_cases([{"text": "pay ann", **labels}], "en")[0].slots == {"to": ["ann"]}


@pytest.mark.parametrize("labels", [{"slots": "{to"}, {"entities": [[4, 70, "to"]]}, {"text": 1}])
def test_a_bad_case_is_named(labels):
    with pytest.raises(MishearError, match=r"^case 2: "):
        read_cases(["hello", {"text": "pay ann", **labels}], "en")


def test_a_bot_with_one_answer_is_pointed_out(scripted):
    report = scripted({"nan": ["naan"], "": ["uh"]}, lambda text: None)
    assert "answer to every text was None" in summarise(report)
    assert "every text" not in summarise(scripted(HEARINGS, bank))


def test_labelled_slots_bind_only_a_bot_that_gives_slots(scripted):
    assert scripted(HEARINGS, lambda text: "pay", CASES[:1]).pass_rate.value == 1
    assert scripted(HEARINGS, lambda text: {"intent": "pay", "slots": {}}, CASES[:1]).clean_failures


@pytest.mark.parametrize(("amount", "sound"), [(50.0, True), ("fifty dollars", True), (5, False)])
def test_a_bare_number_fits_a_label_with_a_unit(scripted, amount, sound):
    cases = [{"text": "$50", "slots": {"sum": "$50"}}]
    report = scripted({"$50": ["$50"]}, lambda text: {"slots": {"sum": amount}}, cases)
    assert bool(report.cases) == sound


def test_a_merge_or_a_rewritten_value_is_one_edit():
    [found] = find_stretches([("um a cheap room for fifty dollars", "achieve room for $50")], "en")
    edits = [(part.said.strip(), part.heard.strip()) for part in found if part.edited]
    assert edits == [("um", ""), ("a cheap", "achieve"), ("fifty dollars", "$50")]


def test_values_are_read_in_the_models_language(scripted):
    hearings = {"treinta y dos": ["32"]}
    report = scripted(hearings, str.isdigit, language="es")
    assert report.wer == 0
    assert [(word.said, word.heard) for word in report.words] == [("treinta y dos", ["32"])]


def test_blame_passes_over_a_word_that_is_misheard_beside_the_culprit(scripted):
    hearings = {"show the balance": ["show a ballots"] * 4 + ["show a balance"] * 8}
    hearings["my balance"] = ["my ballots"] * 2 + ["my balance"] * 10
    culprit, bystander = scripted(hearings, bank).words
    assert (culprit.said, bystander.said) == ("balance", "the")
    assert culprit.failures > 5.8 and culprit.failures + bystander.failures == pytest.approx(6)


def test_the_smallest_mishearing_keeps_only_the_edits_that_are_needed(scripted):
    said, noisy = "a b c d e", "v w x y z"
    [worst] = scripted({said: [noisy]}, lambda text: "w" in text and "y" in text).worst
    assert heard(worst) == "a w c y e"


def test_the_smallest_mishearing_still_gives_the_wrong_value(scripted):
    [worst] = scripted({"pay my ann": ["play my ann", "play a dan"]}, bank).worst
    assert (heard(worst), worst.answer) == ("pay my dan", "pay(to=dan)")


def test_the_search_spends_few_calls(scripted):
    said = " ".join(f"a{letter}" for letter in "bcdefghijklmnopqrstuvw")
    noisy = said.replace("a", "o")
    assert scripted({said: [noisy]}, lambda text: text == noisy).calls == 2 + MOST_CALLS
    assert scripted({said: [noisy, "ob" + said[2:]]}, lambda text: "ob" in text).calls == 3

    # The other case shows that the last word is the one to try first.
    report = scripted({said: [noisy], "aw": ["ow"], "ab": ["ob"]}, lambda text: "ow" in text)
    assert report.calls == 6 + 1
    assert said[:-2] + "ow" in map(heard, report.worst)


_SENTENCES = st.lists(st.sampled_from(["a", "A.", "cheap", "achieve", "$5", "東京", "-"])).map(
    " ".join
)


@given(st.lists(st.tuples(_SENTENCES, _SENTENCES), max_size=4))
def test_no_edits_give_what_was_said_and_all_give_what_was_heard(pairs):
    for (said, heard), stretches in zip(pairs, find_stretches(pairs, "en"), strict=True):
        assert with_edits(stretches, ()) == said
        assert with_edits(stretches, range(len(stretches))) == heard


def test_copies_of_one_outcome_are_worth_one_sample():
    outcomes = [(str(case), case < 160) for case in range(200)]
    wilson = binomtest(160, 200).proportion_ci(method="wilson")
    for rate in pass_rate(outcomes), pass_rate(outcomes * 30):
        assert (rate.low, rate.high) == pytest.approx(wilson, abs=1e-3)


@pytest.mark.parametrize(("cases", "shape"), [(4, 0.3), (30, 0.3), (30, 3), (100, 50)])
def test_intervals_cover_the_true_rate_without_being_idly_wide(cases, shape):
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        passed = rng.random((cases, 10)) < rng.beta(4 * shape, shape, (cases, 1))
        rate = pass_rate((str(case), ok) for case, row in enumerate(passed.tolist()) for ok in row)
        covered.append(rate.low <= 0.8 <= rate.high)
    assert 0.92 <= np.mean(covered) <= (0.995 if cases > 4 else 1)


def test_a_change_has_students_interval():
    steps = [0.1, -0.2, 0.0, 0.4, 0.3]
    change = mean_change(zip("abcde", steps, strict=True))
    assert (change.low, change.high) == pytest.approx(ttest_1samp(steps, 0).confidence_interval())


def test_changes_since_a_baseline(scripted, tmp_path):
    before = tmp_path / "before.json"
    before.write_text(json.dumps(asdict(scripted(HEARINGS, bank, CASES))))

    def mended(text):
        return "oops" if "pay" in text else bank(text.lower().strip("."))

    changes = scripted(HEARINGS, mended, CASES[1::-1], baseline=before).changes
    assert [tuple(vars(it).values()) for it in changes.worse] == [("pay ann", 0.25, None)]
    assert [tuple(vars(it).values()) for it in changes.better] == [("my balance", 0.5, 0.75)]
    assert (changes.change.value, changes.removed, changes.heard_differently) == (0.25, 1, 0)
    other_noise = HEARINGS | {"my balance": ["balance"] * 4}
    assert scripted(other_noise, bank, CASES, baseline=before).changes.heard_differently == 1


def test_ctrl_c_keeps_what_was_measured_and_counts_no_unchanged_text_beyond_it(scripted):
    asked = []

    def bot(text):
        asked.append(text)
        if text == "stop":
            signal.raise_signal(signal.SIGINT)
            time.sleep(1)
        return text

    report = scripted({"a": ["a", "b", "stop", "a", "a", "c"]}, bot)
    assert report.interrupted and (report.samples, report.pass_rate.value) == (2, 0.5)
    assert "c" not in asked


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source.decode())

    def handle_starttag(self, tag, attrs):
        self.tags |= {tag, *(name for name, _ in attrs)}

    def handle_data(self, data):
        self.text += data


def test_text_from_cases_and_bots_stays_text(scripted):
    odd = '"><script>]]>&amp;\x1b[2J\0'

    def bot(text):
        if text == "raise":
            raise ValueError(odd + "\ud800")
        return {"intent": text, "slots": {odd: text}}

    hearings = {odd: [f"{odd} <img src=x>", "raise"], f"{odd}!": ["", ""]}
    report = scripted(hearings, bot, [odd, {"text": f"{odd}!", "intent": odd}])
    shown = r'"><script>]]>&amp;\x1b[2J\x00'
    page = Page(render_page(report, odd, odd, [odd]))
    assert shown in page.text and page.tags.isdisjoint({"script", "img", "src", "href"})
    assert ElementTree.fromstring(render_junit(report))[0][1].get("name") == shown
    assert not re.search("[\0\x1b\ud800]", summarise(report))


@pytest.mark.parametrize(("least", "failures"), [(None, 2), (0.25, 0), (0.5, 2)])
def test_junit_fails_what_is_under_the_required_rate(scripted, least, failures):
    root = ElementTree.fromstring(render_junit(scripted(HEARINGS, bank, CASES, fail_under=least)))
    assert root[0].attrib == {
        "name": "mishear",
        "tests": "4",
        "failures": str(failures),
        "errors": "1",
    }
    assert (root[0][0].find("failure") is not None) == (least == 0.5)
