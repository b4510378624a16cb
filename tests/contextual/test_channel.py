"""Against made-up recognisers whose habits are known."""

import json
import random

import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import Levenshtein

import mishear
from mishear.compiled.jit import kernel
from mishear.compiled.strings import to_arrow
from mishear.corpus.settings import LearnSettings, UserFile
from mishear.errors import MishearError
from mishear.language.general import find_gain, general_english, pair_key
from mishear.learning.fitting import learn
from mishear.phonetics.english import cmudict
from mishear.text.align import word_errors
from mishear.text.tokens import tokenise

FILLERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
COLOURS = ["red", "green", "blue", "black", "white", "pink", "brown", "gold", "silver", "purple"]


def hear(model, text):
    """Between every pair of fillers."""
    said = [f"{before} {text} {after}" for before in FILLERS for after in FILLERS]
    return pl.Series(mishear.load(model).hear_many(said, samples=40)["hypothesis"])


def hear_all(model, said):
    return mishear.load(model).hear_many(said)["hypothesis"].to_pylist()


def share(heard, text):
    filler = "|".join(FILLERS)
    return heard.str.contains(f"^({filler}) {text} ({filler})$").mean()


def padded(rng, said, heard):
    before, after = rng.choice(FILLERS), rng.choice(FILLERS)
    return f"{before} {said} {after}", f"{before} {heard} {after}"


def test_confusions_come_at_their_rates_and_in_their_contexts(learn_pairs):
    rng = random.Random(0)
    outcomes = ["a bar"] * 5 + ["a car"] * 3 + ["a"] * 2
    pairs = [padded(rng, "a bar", rng.choice(outcomes)) for _ in range(2000)]
    pairs += [padded(rng, "wine bar", "wine bar") for _ in range(2000)]
    pairs += [padded(rng, "an expensive", "inexpensive") for _ in range(300)]
    pairs += [padded(rng, f"an {w}", f"an {w}") for w in ("hour", "inn", "egg") for _ in range(300)]
    model = learn_pairs(pairs)
    shares = [share(hear(model, "a bar"), outcome) for outcome in ("a bar", "a car", "a")]
    assert shares == pytest.approx([0.5, 0.3, 0.2], abs=0.04)
    assert share(hear(model, "wine bar"), "wine bar") > 0.97
    assert share(hear(model, "an expensive"), "inexpensive") > 0.9
    assert share(hear(model, "an hour"), "an hour") > 0.95


def test_invented_phrases_stay_whole(learn_pairs):
    rng = random.Random(1)
    said = [" ".join(rng.choices(FILLERS, k=5)) for _ in range(1500)]
    pairs = [(text, text + " thanks for watching" * (rng.random() < 0.2)) for text in said]
    heard = hear(learn_pairs(pairs), "ten two one")
    assert heard.str.ends_with("thanks for watching").mean() == pytest.approx(0.2, abs=0.04)


def test_one_long_invention_in_a_small_corpus_does_not_become_a_habit(learn_pairs):
    rng = random.Random(4)
    said = [" ".join(rng.choices(FILLERS, k=8)) for _ in range(150)]
    pairs = [(text, text + " uh" * (rng.random() < 0.2)) for text in said[1:]]
    pairs.append((said[0], " ".join([said[0], *map(str, range(40))])))
    lengths = hear(learn_pairs(pairs), "ten two one six").str.count_matches(" ") + 1
    assert lengths.mean() < 6 + (0.2 * 149 + 40) / 150 + 0.2


def test_unseen_words_are_misheard_like_rare_ones_as_sound_alikes(learn_pairs):

    listed, rng = set(cmudict()["word"]), random.Random(2)
    rare = sorted(w for w in listed if len(w) == 7 and w.isalpha() and w + "s" in listed)
    rng.shuffle(rare)
    model = learn_pairs([padded(rng, w, w + "s" * (rng.random() < 0.4)) for w in rare[:1200]])
    said = [f"one {word} two" for word in rare[1200:1500]]
    heard = pl.DataFrame(mishear.load(model).hear_many(said, samples=4))
    wrong = heard.filter(pl.col("reference") != pl.col("hypothesis"))
    assert wrong.height / heard.height == pytest.approx(0.4, abs=0.06)
    distances = list(map(Levenshtein.distance, wrong["reference"], wrong["hypothesis"]))
    assert np.mean(distances) < 2.5


def test_conditions_keep_their_rates_and_dialogues_their_bursts(learn_pairs):
    gaps = [gaps_in_rates(learn_pairs, seed) for seed in (3, 4, 5)]
    assert np.mean(gaps, axis=0) == pytest.approx([0, 0, 0], abs=0.03)


def gaps_in_rates(learn_pairs, seed):
    rng, rows = random.Random(seed), []
    for dialogue in range(600):
        condition = rng.choice(["quiet", "loud"])
        rate = {"quiet": 0.15, "loud": 0.45}[condition] * rng.choice([0.3, 1.7])
        for turn in range(8):
            heard = "yet" if rng.random() < rate else "yes"
            rows.append((*padded(rng, "yes", heard), str(dialogue), turn, condition))
    real = pl.DataFrame(
        rows, ["reference", "hypothesis", "dialogue", "turn", "condition"], orient="row"
    )
    model = learn_pairs(real[:, :2].rows(), **real[:, 2:].to_dict())
    sim = mishear.load(model)
    simulated = pl.concat(pl.DataFrame(sim.hear_many(real, sample=n)) for n in range(4))

    def measure(turns):
        wrong = word_errors(turns["reference"], turns["hypothesis"])[0] > 0
        loud, follows = (turns["condition"] == "loud").to_numpy(), np.roll(wrong, 1)
        return wrong[loud].mean(), wrong[~loud].mean(), wrong[follows].mean()

    return np.subtract(measure(simulated), measure(real))


def test_held_out_logs_get_their_error_rate_and_their_share_of_new_errors(tourist, tourist_model):
    def swaps(turns):
        for said, heard in turns.select("reference", "hypothesis").iter_rows():
            said, heard = said.split(), heard.split()
            for edit in Levenshtein.editops(said, heard):
                if edit.tag == "replace":
                    yield said[edit.src_pos], heard[edit.dest_pos]

    def measure(turns):
        errors, words = word_errors(turns["reference"], turns["hypothesis"])
        return errors.sum() / words.sum(), np.mean([swap not in known for swap in swaps(turns)])

    known = set(swaps(tourist[0]))
    simulated = pl.DataFrame(mishear.load(tourist_model).hear_many(tourist[1], samples=5))
    (real_wer, real_new), (wer, new) = measure(tourist[1]), measure(simulated)
    assert wer == pytest.approx(real_wer, rel=0.1)
    assert new == pytest.approx(real_new, abs=0.07)


def test_loops_and_dropped_phrases_keep_their_rates(learn_pairs):
    rng, pairs = random.Random(5), []
    for _ in range(1200):
        words, chance = rng.sample(COLOURS, 8), rng.random()
        heard = words + words[-2:] * 12 if chance < 0.04 else words
        if chance > 0.9:
            heard = words[: (start := rng.randrange(3))] + words[start + 5 :]
        pairs.append((" ".join(words), " ".join(heard)))
    said = [" ".join(rng.sample(COLOURS, 8)) for _ in range(4000)]
    heard = [text.split() for text in hear_all(learn_pairs(pairs), said)]
    loops = [words for words in heard if len(words) > 20]
    logged = np.mean([len(text.split()) > 20 for _, text in pairs])
    assert len(loops) / len(heard) == pytest.approx(logged, abs=0.015)
    assert np.mean([words[-8:] == words[-2:] * 4 for words in loops]) > 0.9
    assert np.mean([len(words) == 3 for words in heard]) == pytest.approx(0.1, abs=0.03)
    assert np.mean([4 < len(words) < 8 for words in heard]) < 0.02


def test_two_long_dialogues_teach_their_error_rate(learn_pairs):
    rng = random.Random(6)
    pairs = [padded(rng, "yes", "yet" if rng.random() < 0.3 else "yes") for _ in range(1000)]
    model = learn_pairs(pairs, dialogue=["a", "b"] * 500)
    assert share(hear(model, "yes"), "yet") == pytest.approx(0.3, abs=0.04)


@pytest.fixture(scope="module")
def open_model(learn_pairs):
    """A recogniser that writes the likeliest homophone, and joins words that sound like one."""
    general, rng, pairs = general_english(), random.Random(7), []
    words, spoken = (to_arrow(s).to_pylist()[2:30_000] for s in general[:2])
    sounds = [sound.replace("ˈ", "").replace(" ", "") for sound in spoken]
    first = {}
    for word, sound in zip(words, sounds, strict=True):
        if word.isalpha() and first.setdefault(sound, word) != word:
            pairs.append(padded(rng, word, first[sound] if rng.random() < 0.8 else word))
    for word, sound in zip(words[3000:], sounds[3000:], strict=True):
        if first.get(sound) == word and sound[:3] in first and sound[3:] in first:
            said = f"{first[sound[:3]]} {first[sound[3:]]}"
            pairs.append(padded(rng, said, word if rng.random() < 0.8 else said))
    lone = [w for w, s in zip(words[5000:], sounds[5000:], strict=True) if first.get(s) == w]
    pairs = rng.sample(pairs, 1500) + [padded(rng, word, word) for word in rng.sample(lone, 1000)]
    return learn_pairs([pair for pair in pairs if not UNSEEN & set(" ".join(pair).split())])


UNSEEN = {"knight", "night", "nylon", "carpet", "car", "pet", "bread", "bred", "shore", "sure"}


def test_errors_sound_like_words_that_the_logs_never_held(open_model):
    heard = hear(open_model, "knight")
    assert share(heard, "night") > 0.7 * (1 - share(heard, "knight")) > 0.2


def test_errors_cross_word_boundaries(open_model):
    assert share(hear(open_model, "car pet"), "carpet") > 0.15


def test_errors_fall_where_a_rival_is_at_hand(open_model):
    """Only the plausibility of a whole run can tell these two apart."""
    wrong = [1 - share(hear(open_model, word), word) for word in ("knight", "nylon")]
    assert wrong[0] > 3 * wrong[1]


def test_a_name_that_no_dictionary_holds_is_heard_by_its_sound(open_model):
    assert share(hear(open_model, "bredd"), "(bread|bred)") > 0.2


def test_the_language_model_chooses_among_sound_alikes(open_model):
    chosen = [
        share(hear(open_model, f"{left} nite"), f"{left} knight") for left in ("last", "white")
    ]
    assert chosen[1] > 2 * chosen[0]


def test_a_closed_vocabulary_stays_closed(learn_pairs):
    rng = random.Random(8)
    pairs = [padded(rng, "yes", rng.choice(["yes", "yet", "less"])) for _ in range(1000)]
    heard = set(" ".join(hear(learn_pairs(pairs), "chess")).split())
    assert heard <= {*FILLERS, "yes", "yet", "less", "chess"}


def test_dictated_digits_are_only_lost_doubled_or_swapped(tourist_model):
    digits = ["zero", *FILLERS[:9]]
    said = "four zero seven one nine two five"
    heard = [text.split() for text in hear_all(tourist_model, [said] * 3000)]
    inner = [[word for word in words if word in digits] for words in heard]
    assert np.mean([words == said.split() for words in inner]) == pytest.approx(0.93, abs=0.04)
    assert {len(words) for words in inner} >= {6, 7, 8}
    assert np.mean([len(words) < 6 for words in inner]) < 0.01


def test_no_error_invents_an_offensive_word(open_model):
    assert share(hear(open_model, "kum"), "come") > 0.05
    assert share(hear(open_model, "kum"), "cum") == 0


def test_a_value_that_no_caller_said_gets_through_if_the_ontology_has_it():
    """This recogniser knows the ontology's words and no others."""
    rng = random.Random(9)
    words = rng.sample(
        [w for w in to_arrow(general_english().spellings).to_pylist()[3000:9000] if w.isalpha()],
        800,
    )
    values, others = words[:400], words[400:]
    pairs = [padded(rng, word, word) for word in values[:300]]
    pairs += [padded(rng, word, "what") for word in others[:300]]
    turns = pl.DataFrame(pairs, ["reference", "hypothesis"], orient="row").to_arrow()
    ontology = UserFile("ontology.json", json.dumps({"informable": {"food": values}}).encode())
    model = learn([turns], LearnSettings("contextual", ontology=ontology, min_callers=1))
    for unseen, expected in ((values[300:], 1), (others[300:], 0)):
        said = [f"two {word} six" for word in unseen]
        right = [word in text for word, text in zip(unseen, hear_all(model, said), strict=True)]
        assert np.mean(right) == pytest.approx(expected, abs=0.2)


@kernel
def log_count(pairs, before, word):
    return find_gain(pairs, pair_key(before, word), 0)[1]


def test_the_users_language_model_is_mixed_in():
    rng = random.Random(10)
    arpa = b"""\\data\\\nngram 1=5\nngram 2=1\n\n\\1-grams:\n-1\t<s>\t0\n-1\t</s>\n-9\t<unk>
-0.4\tthai\t-1\n-0.4\tfood\t0\n\n\\2-grams:\n-0.05\tthai food\n\n\\end\\\n"""
    pairs = [padded(rng, "yes", rng.choice(["yes", "yet"])) for _ in range(50)]
    turns = pl.DataFrame(pairs, ["reference", "hypothesis"], orient="row").to_arrow()
    model = learn([turns], LearnSettings("contextual", lm=UserFile("lm.arpa", arpa), min_callers=1))
    channel = mishear.load(model).channel
    thai, food = channel.lexicon.rows_of(tokenise(["thai food"]).ids)
    pairs = channel.record.pairs
    assert log_count(pairs, thai, food) > log_count(pairs, thai, thai) + 2 * 8


def test_a_turn_that_is_too_long_once_spoken_is_refused(learn_pairs):
    numbers = "call 415-555-0134 " * 3000
    with pytest.raises(MishearError, match="20,000 words"):
        learn_pairs([("yes", "yet"), (numbers, numbers)])


def test_three_turns_teach_their_error_rate(learn_pairs):
    said = ["i would like a cheap hotel", "what is the phone number", "thank you very much"]
    model = learn_pairs(list(zip(said, ["i'm like a cow", "one more", said[2]], strict=True)))
    errors, words = word_errors(said * 100, hear_all(model, said * 100))
    assert errors.sum() / words.sum() == pytest.approx(0.6, abs=0.12)


def test_new_text_gets_the_chosen_rate_where_privacy_withholds_rare_pairs(corpora):
    logs, check = (pl.read_ndjson(corpora / f"japanese/{it}.jsonl") for it in ("learn", "check"))
    sim = mishear.load(learn([logs.to_arrow()], LearnSettings(channel="contextual")), wer=0.1)
    said = check["reference"].to_list() * 3
    errors, words = word_errors(said, [sim.hear(text).hypothesis for text in said])
    assert errors.sum() / words.sum() == pytest.approx(0.1, rel=0.07)
