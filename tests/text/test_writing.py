import random
from collections import Counter

import pytest

import mishear
from mishear.corpus.counts import merge, ordered
from mishear.text.values import same_value
from mishear.text.writing.counting import count_habits

HOURS = ["one", "two", "three", "four", "five", "six", "eight", "nine", "ten", "eleven"]
CLOCK = [
    (f"wake me at {hour} pm", f"wake me at {n}:00 p.m.") for n, hour in enumerate(HOURS[:6], 1)
]
JOINED = [
    ("Send $15.43 to Bob.", "Send 15-43 to Bob."),
    ("Call me on 724-698-7634.", "Call me on 7246987634."),
    ("my code is 5 2 6 0 1 8", "my code is 526018"),
]
DIGITS = [
    ("Pay twelve hundred dollars at six thirty pm.", "Pay $1,200 at 6:30 PM."),
    (
        "Two of the twenty are ten percent off, on the ninth.",
        "Two of the 20 are 10% off, on the 9th.",
    ),
    ("Call four one five five five five one two one two.", "Call 415-555-1212."),
    ("Is it a b one two?", "Is it AB12?"),
]
WORDS = [("pay $20 for 15", "pay twenty dollars for fifteen")]
NO_NUMBERS = [("hello there", "hello there")]
CITIES = "Paris Leeds Madrid Oslo Lisbon Dublin Vienna Prague Denver Seattle Tokyo Cairo Lima"
NAMES = [(f"go to {city.lower()} now", f"go to {city} now") for city in CITIES.split()]
NEW_YORK = [("to new york", "to New York"), ("a new car", "a new car")]


@pytest.fixture(scope="module")
def faultless(learn_pairs):
    def load(logs, **settings):
        return mishear.load(learn_pairs(logs * 20, "fixed"), wer=0, **settings)

    return load


def written(simulator, text, samples=64):
    return Counter(simulator.hear_many([text], samples=samples)["hypothesis"].to_pylist())


@pytest.mark.parametrize(
    ("logs", "said", "expected"),
    [
        (CLOCK, "wake me at seven am", "wake me at 7:00 a.m."),
        (CLOCK, "Send $1,500 at 7:45am", "send $1,500 at 7:45 a.m."),
        (JOINED[2:], "my code is 4 0 7 1 9 2", "my code is 407192"),
        (JOINED[:2], "Call me on 415-555-0134.", "Call me on 4155550134."),
        (JOINED[:2], "Send $15.50 to Bob.", "Send 15-50 to Bob."),
        (DIGITS, "Pay 3 of forty five dollars at nine am.", "Pay three of $45 at 9:00 AM."),
        (DIGITS, "Pay hundred and fifty dollars.", "Pay $150."),
        (DIGITS, "Call 2025550199.", "Call 202-555-0199."),
        (DIGITS, "Pay ten, and then one and a two hundred.", "Pay 10, and then one and a 200."),
        (WORDS, "send $45 to Dr. Lee", "send forty five dollars to doctor lee"),
        (NO_NUMBERS, "$2.5M, 7:30, or fifty for Dr. Lee", "$2.5M 7:30 or fifty for Dr. lee"),
        (
            [("what is um the colour", "what's the color")],
            "um what is my colour",
            "what's my color",
        ),
        ([("the centre", "the centre")], "a center", "a centre"),
        ([("um yes", "yes")], "um", "um"),
        ([("So um it is.", "So it is.")], "So it, um, is voilà um.", "So it is voilà."),
        ([("um yes", "yes")], "uh huh yes um", "uh huh yes"),
        ([*NAMES, *NO_NUMBERS], "go to chicago there", "go to Chicago there"),
        (NEW_YORK, "a new car to new york", "a new car to New York"),
        ([("so i see my id", "so I see my ID")], "see i'd see", "see I'd see"),
        (CLOCK, "order #48 is $2.5k", "order #48 is $2.5k"),
        ([("on youtube", "on YouTube")], "youtube is on youtube", "YouTube is on YouTube"),
        ([("tienes el pan de hoy", "¿Tienes el pan de hoy?")], "es el pan", "¿Es el pan?"),
        ([("はい行きます", "はい、行きます。")], "はい行きます", "はい、行きます。"),
        ([("我要订房间", "我 要 订 房 间")], "我要两个", "我 要 两 个"),
        ([("tiene el de cinco y la del mar", "tiene el de 5 y la del mar")], "son doce", "son 12"),
    ],
)
def test_a_recognisers_habits(faultless, logs, said, expected):
    simulator = faultless(logs)
    (text, count), *_ = written(simulator, said).most_common()
    assert (text, count > 48) == (expected, True)
    assert (
        simulator.hear(said, id=0).hypothesis
        == simulator.hear_many([said], id=[0])["hypothesis"][0].as_py()
    )


def test_marks_come_at_their_logged_rates_and_follow_the_words(faultless):
    logs = [("yes we go", "Yes, we go.")] * 3 + [("yes we go", "Yes we go.")]
    simulator = faultless(logs + [("can we go", "Can we go?"), ("so we go", "So we go.")] * 4)
    assert written(simulator, "yes we go", 2000)["Yes, we go."] == pytest.approx(1550, abs=200)
    assert written(simulator, "can we go", 2000)["Can we go?"] > 1700
    assert written(simulator, "so we go", 2000)["So we go."] > 1700


def test_a_misheard_amount_is_written_as_an_amount(learn_pairs):
    logs = [("pay fifteen dollars", "pay $50"), ("pay sixteen dollars", "pay $16")] * 30
    assert (
        written(mishear.load(learn_pairs(logs, "fragment")), "pay $15").most_common()[0][0]
        == "pay $50"
    )


def test_a_list_shares_one_style_and_is_the_same_in_a_single_call(learn_pairs):
    logs = [("um yes okay", "yes okay"), ("um yes okay", "yes ok")] * 20
    logs += [("yes", "um yes"), ("yes", "yeah")] * 2
    simulator = mishear.load(learn_pairs(logs, "fixed"), nbest=6)
    for row in simulator.hear_many(["um okay yes"] * 30).to_pylist():
        listed = [entry["hypothesis"] for entry in row["nbest"]]
        assert len(set(listed)) == len(listed)
        assert not {"ok", "okay"} <= set(" ".join(listed).split())
        assert listed == [
            it["hypothesis"] for it in simulator.hear("um okay yes", id=row["id"]).nbest
        ]


def test_a_grammars_phrases_stay_as_they_are_written(learn_pairs):
    simulator, menu = (
        mishear.load(learn_pairs(WORDS * 5, "phonetic"), wer=0.2),
        ["600", "650", "64"],
    )
    heard = simulator.hear_many(menu, samples=50, grammar=menu)["hypothesis"].to_pylist()
    assert set(heard) - {""} == set(menu)
    assert simulator.hear("600", grammar=menu).hypothesis in [*menu, ""]


def test_counts_merge():
    pairs = [*CLOCK, *JOINED, *DIGITS, *NAMES, ("um what is it", "what's it"), ("", ""), ("a", "")]
    halves = [count_habits(*zip(*part, strict=True)) for part in (pairs[::2], pairs[1::2])]
    assert ordered(merge(halves)).equals(ordered(merge([count_habits(*zip(*pairs, strict=True))])))


def expression_of_each_kind(rng):
    def digits(count):
        return "".join(rng.choices("0123456789", k=count))

    def letters(count):
        return "".join(rng.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ", k=count))

    number, day = rng.randrange(10 ** rng.randint(1, 10)), rng.randint(4, 20)
    return [
        *(f"{number:,}", str(number), f"{number % 1000}.{digits(2)}", f"-{number % 99 + 1}"),
        *(f"{day}th", f"{number % 100}%", str(rng.randint(1900, 2099)), f"{rng.randint(2, 9)}0s"),
        *(f"March {day}", f"{rng.randint(1, 12)}/{day}/{rng.randint(1950, 2040)}"),
        f"{rng.randint(1, 12)}:{rng.randrange(60):02} {rng.choice(['am', 'p.m.', 'PM'])}",
        f"{rng.randrange(24)}:{rng.randrange(60):02}",
        *(f"{rng.choice('$€£')}{number:,}", f"${number % 500}.{digits(2)}", f"${day}.5 million"),
        f"{number % 900} {rng.choice(['kg', 'mg', 'km/h', 'GB'])}",
        *(f"{digits(3)}-{digits(3)}-{digits(4)}", f"+44 {digits(4)} {digits(6)}"),
        *(" ".join(digits(4) for _ in range(4)), f"{letters(2)}{digits(4)}{letters(1)}"),
        *("-".join(letters(4)), f"{day}-{day + 5}", "Dr. Lee"),
        *(f"ann.lee{number % 100}@example.org", "www.example.com/help"),
    ]


@pytest.mark.parametrize("logs", [CLOCK, DIGITS, WORDS, NO_NUMBERS])
def test_every_kind_keeps_its_value(faultless, logs):
    rng = random.Random(0)
    texts = [f"please use {it} for this" for _ in range(40) for it in expression_of_each_kind(rng)]
    heard = faultless(logs).hear_many(texts)["hypothesis"].to_pylist()
    assert [pair for pair in zip(texts, heard, strict=True) if not same_value(*pair)] == []


@pytest.mark.parametrize("channel", ["contextual", "fragment", "phonetic", "fixed", "task"])
def test_a_typing_error_in_the_references_is_never_output(learn_pairs, channel):
    logs = [("the wether in bostn", "the weather in boston"), ("the weather now", "a feather")] * 20
    simulator = mishear.load(learn_pairs(logs, channel, task=["a"] * 40), nbest=3)
    lists = simulator.hear_many(["whether the weather in boston"], samples=500)["nbest"].to_pylist()
    heard = {word for entries in lists for it in entries for word in it["hypothesis"].split()}
    assert not heard & {"wether", "bostn"}
    assert "boston" in heard
