from collections import Counter, defaultdict
from dataclasses import replace

import jiwer
import numpy as np
import pyarrow as pa
import pytest

from mishear import MishearError
from mishear.dialogue import dialogues_about
from mishear.evaluation.assessment import evaluate
from mishear.evaluation.figures import FIGURES
from mishear.evaluation.intervals import Estimate
from mishear.evaluation.meaning import semantic_accuracy
from mishear.evaluation.page import render_page
from mishear.evaluation.report import Phrase
from mishear.evaluation.verdict import judge
from mishear.text.tokens import words


def pairs(*rows):
    said, heard = zip(*rows, strict=True)
    return pa.table(
        {"id": [str(n) for n in range(len(rows))], "reference": said, "hypothesis": heard}
    )


def by_jiwer(turns):
    sides = (turns[name].to_pylist() for name in ("reference", "hypothesis"))
    return jiwer.process_words(*([" ".join(words(text)) for text in side] for side in sides))


def values(report, figure, series="real"):
    found = report.figures[figure]
    return {bin: e.value for bin, e in zip(found.bins, found.series[series], strict=True) if e}


def test_error_rates_are_jiwers_for_the_logs_and_for_what_simulate_gives(report, channels, logs):
    assert report.real.wer.value == pytest.approx(by_jiwer(logs).wer)
    for name, simulator in channels.items():
        heard = simulator.hear_many(logs)
        wrong = [turn["reference"] != turn["hypothesis"] for turn in heard.to_pylist()]
        assert report.channels[name].wer.value == pytest.approx(by_jiwer(heard).wer)
        assert report.channels[name].ser.value == pytest.approx(np.mean(wrong))


def test_the_mix_of_edits_is_jiwers(report, logs):
    counted = by_jiwer(logs)
    edits = np.array([counted.substitutions, counted.insertions, counted.deletions])
    assert list(values(report, "edit_mix").values()) == pytest.approx(edits / edits.sum())


def test_case_punctuation_and_empty_turns_count_as_in_jiwer(channels):
    turns = pairs(("What's that?", "whats THAT"), ("", "uh"), ("我想吃饭", "我想吃"), ("a b", ""))
    assert evaluate(channels, [turns]).real.wer.value == by_jiwer(turns).wer == 4 / 8


@pytest.mark.parametrize(
    ("heard", "accuracy"),
    [
        ("affirm(stars=2,area=north)", 1),
        ("affirm(area=north)", 2 / 3),
        ("affirm(area=south,stars=2)", 2 / 3),
        ("affirm(area=north,stars=2,type=bar)", 2 / 3),
        ("inform(area=north)", 1 / 3),
        ("request(a,b,c,d,e)", 0),
    ],
)
def test_semantic_accuracy_counts_edits_to_units(heard, accuracy):
    assert semantic_accuracy("affirm(area=north,stars=2)", heard) == pytest.approx(accuracy)


def test_a_good_channel_passes_and_random_errors_do_not(report, channels, logs):
    assert report.verdict.grade == "close"
    assert report.channels["contextual"].auc_words.high < report.channels["fixed"].auc_words.low
    random_first = evaluate(dict(reversed(channels.items())), [logs.drop_columns("act")]).verdict
    assert random_first.grade in ("fair", "poor")
    assert "try --channel contextual" in random_first.reasons[-1]


def test_it_says_when_the_turns_were_learned_from(report, channels, learned_logs):
    flattered = evaluate(
        channels, [learned_logs.select(["id", "reference", "hypothesis", "confidence"])]
    )
    assert (report.learned_share, flattered.learned_share) == (0, 1)
    assert flattered.verdict.grade == "not held out"
    assert "learned from about 100%" in flattered.verdict.warnings[0]


def test_full_logs_give_every_figure_whose_field_they_have(report):
    assert report.left_out == {
        "conditions": "the logs have no condition field",
        **dict.fromkeys(("oracle_error_rates", "rescues"), "the logs have no n-best lists"),
    }
    assert list(report.figures["semantic_by_word_accuracy"].series) == [
        "real",
        "simulated",
        "random",
    ]
    assert any(report.figures["reward"].series["simulated"])


def test_dialogue_figures_match_a_count_by_hand(report, channels, logs):
    decoded = channels["contextual"].decoder.decode(logs["hypothesis"].to_pylist())
    accuracies, success = defaultdict(list), {}
    for turn, act in zip(logs.to_pylist(), decoded, strict=True):
        accuracies[turn["dialogue"]].append(semantic_accuracy(turn["act"], act))
        success[turn["dialogue"]] = turn["success"]
    best = [name for name in success if np.mean(accuracies[name]) >= 0.9]
    rate = np.mean([success[name] for name in best])
    right = np.mean([np.equal(accuracies[name], 1) for name in best])
    assert values(report, "success")["90–100"] == pytest.approx(rate)
    assert values(report, "reward")["90–100"] == pytest.approx(20 * rate - 4)
    assert values(report, "fully_right")["90–100"] == pytest.approx(right)


def test_histograms_match_a_count_by_hand(report, logs):
    counted = np.histogram(logs["confidence"], 10, (0, 1))[0] / len(logs)
    assert list(values(report, "confidence").values()) == pytest.approx(counted)
    assert values(report, "act_types") == values(report, "act_types") | {"inform": 0.5, "bye": 0.25}
    lengths = Counter({"1": 0.25, "4": 0.25, "5–6": 0.5})
    assert +Counter(values(report, "utterance_lengths")) == lengths


def test_the_logged_decoder_is_scored_beside_the_one_decoder(report, channels, logs):
    logged = ["null()" if row % 4 else act for row, act in enumerate(logs["act"].to_pylist())]
    found = evaluate({"fixed": channels["fixed"]}, [logs.append_column("heard_act", [logged])])
    assert found.logged_act_accuracy.value == 0.25
    assert found.real.act_accuracy == report.real.act_accuracy


@pytest.mark.parametrize(
    ("field", "figures"),
    [
        ("success", {"success", "reward"}),
        ("dialogue", {"bursts", "success", "reward", "fully_right", "misunderstood"}),
        ("confidence", {"confidence", "confidence_when_right", "confidence_when_wrong"}),
    ],
)
def test_a_missing_field_leaves_out_its_figures_and_says_why(channels, logs, field, figures):
    found = evaluate(channels, [logs.drop_columns(field).slice(0, 96)], dialogues_about)
    reason = f"the logs have no {field} field"
    assert {name for name, why in found.left_out.items() if why.startswith(reason)} == figures
    assert f"Left out because {reason}" in render_page(found, "model", ["logs"])


def test_formatting_is_an_error_only_in_the_plain_rate(channels):
    turns = pairs(("send fifteen dollars now", "Send $15 now."), ("it is fifty", "it is 15"))
    real = evaluate(channels, [turns]).real
    assert (real.wer.value, real.spoken_wer.value) == (by_jiwer(turns).wer, 1 / 7)


def test_the_verdict_goes_by_the_best_detector(channels, logs):
    rows = logs.select(["id", "reference", "hypothesis"]).to_pylist()
    shouted = pa.Table.from_pylist([row | {"hypothesis": row["hypothesis"] + "!"} for row in rows])
    found = evaluate({"contextual": channels["contextual"]}, [shouted])
    assert found.channels["contextual"].auc_words.value < 0.6
    assert found.verdict.grade == "poor" and "written form" in found.verdict.reasons[0]
    assert "What gave the simulation away" in render_page(found, "model", ["logs"])


@pytest.mark.parametrize(
    "labels",
    [
        {"entities": [{"start": 2, "end": 6, "entity": "food"}]},
        {"entities": '[[2, 6, "food"]]'},
        {"tags": ["O", "B-food", "O"]},
        {"act": "inform(food=thai)"},
    ],
)
def test_entities_and_lists_match_a_count_by_hand(channels, labels):
    lists = [["a thai meal", "a tie meal"]] * 2 + [["a tie meal", "a thai meal"]]
    lists += [["a tie meal", "a tea meal", "the thai meal"]] * 2 + [["a tie meal"]] * 3
    rows = [
        {"id": str(at), "reference": "a thai meal", "hypothesis": entries[0], **labels}
        | {"nbest": [{"hypothesis": entry} for entry in entries]}
        for at, entries in enumerate(lists)
    ]
    found = evaluate(channels, [pa.Table.from_pylist(rows)])
    assert values(found, "entities") == {"food": 2 / 8}
    assert values(found, "oracle_error_rates") == {"1": 6 / 24, "2": 5 / 24, "3": 5 / 24}
    assert values(found, "rescues") == {"a misheard value": 3 / 6, "the whole sentence": 1 / 6}


def test_the_headline_names_the_lists_when_only_they_fail(report):
    scores, high = report.channels["contextual"], Estimate(0.8, 0.78, 0.82)
    for detector, part in {"auc_lists": "n-best lists", "auc_written": "errors"}.items():
        failed = {"contextual": replace(scores, highest_auc=high, **{detector: high})}
        verdict = judge(report.real, failed, "contextual", 1000, 0)
        assert verdict.headline == f"The simulated {part} are not like the real ones."


def test_one_turn_gives_a_report_that_claims_nothing(channels):
    found = evaluate(
        channels, [pairs(("I want an expensive wine bar!", "Want inexpensive wine bar, uh."))]
    )
    assert found.verdict.grade == "too few turns"
    assert len(found.figures) + len(found.left_out) == len(FIGURES)
    assert found.examples[0].real.phrases == [
        *(Phrase("", "I"), Phrase("Want "), Phrase("inexpensive", "an expensive")),
        *(Phrase(" wine bar, "), Phrase("uh", ""), Phrase(".")),
    ]
    assert ("an expensive", "inexpensive", 1) in [
        (c.said, c.heard, c.real) for c in found.confusions["real"]
    ]


def test_a_small_file_can_fail_a_model_but_not_pass_it(channels, logs):
    few = logs.slice(0, 200).select(["id", "reference", "hypothesis"])
    assert evaluate(channels, [few]).verdict.grade == "too few turns"
    garbled = few.set_column(2, "hypothesis", [["uh"] * 200])
    assert evaluate(channels, [garbled]).verdict.grade == "poor"


def test_logs_without_words_are_refused(channels):
    with pytest.raises(MishearError, match="no reference has any words"):
        evaluate(channels, [pairs(("", "uh"), ("...", ""))])


@pytest.mark.parametrize("heard", ["say it again", "", "?!", "再说一遍"])
def test_a_recogniser_that_always_gives_one_answer_gets_a_page(channels, heard):
    turns = pairs(*[("say it again", heard)] * 100)
    turns = turns.append_column("nbest", [[[{"hypothesis": heard}] * 2, [], None, None] * 25])
    found = evaluate({"fixed": channels["fixed"]}, [turns])
    assert found.real.wer.value == by_jiwer(turns).wer
    assert found.channels["fixed"].auc_words.value > 0.5
    assert found.verdict.headline in render_page(found, "model", ["logs"])
