import pytest

from mishear.text.align import word_errors
from mishear.text.expressions.readings import WAYS
from mishear.text.pairs import spoken_pairs
from mishear.text.speaking import speak, speak_many
from mishear.text.values import normalise_values, same_value


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("9,100 of 2.5 million", "nine thousand one hundred of two point five million"),
        ("the 21st at -3.5%", "the twenty first at minus three point five percent"),
        ("in 1999, the 90s", "in nineteen ninety nine, the nineties"),
        ("on July 9 or 2024-03-02", "on July ninth or March second twenty twenty four"),
        ("at 7:00 a.m. or 14:05", "at seven am or fourteen oh five"),
        ("Come at 7 p.m.", "Come at seven pm."),
        ("$1 or £15.50", "one dollar or fifteen pounds and fifty pence"),
        ("take 500mg 2-3 times", "take five hundred milligrams two to three times"),
        ("call (415) 555-0134", "call four one five five five five zero one three four"),
        ("order AB-12X, a 10-minute wait", "order a b twelve x, a ten-minute wait"),
        ("j.lee7@mail.com", "j dot lee seven at mail dot com"),
        ("see Dr. Lee at 4 Elm St.", "see doctor Lee at four Elm street."),
        ("#5 is 5%off, a $35 fee", "number five is five percent off, a thirty five dollar fee"),
        ("15 People", "Fifteen People"),
    ],
)
def test_the_plainest_reading(written, spoken):
    assert speak(written) == spoken


def test_every_way_to_say_a_thing_is_drawn():
    def readings(text):
        return {speak(text, key=key) for key in range(WAYS)}

    assert {"zero five five", "oh five five", "oh double five"} < readings("055")
    assert {"fifteen fifty", "fifteen dollars fifty"} < readings("$15.50")


def test_other_text_passes_unharmed():
    texts = ["", "Well... it's — “fine”, Mrs O'Neil?", "[noise] a/b 😀", "٣ x²", None, "我要"]
    assert speak_many(texts).to_pylist() == [text or "" for text in texts]


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    [
        ("es", "tiene 1.500 años y 3,5 kilos", "tiene mil quinientos años y 3,5 kilos"),
        ("ja", "午後7時に10人", "午後七時に十人"),
        ("zh", "我要2个", "我要2个"),
    ],
)
def test_whole_numbers_in_other_languages(language, written, spoken):
    assert speak(written, language) == spoken


@pytest.mark.parametrize(
    ("said", "heard", "errors"),
    [
        ("wake me at seven am", "wake me at 7:00 a.m.", 0),
        ("in 2021", "in two thousand and twenty one", 0),
        ("it is four oh seven", "it's 407", 0),
        ("Send $15.43 to Bob.", "Send 15-43 to Bob.", 0),
        ("okay my favourite T. V. show", "OK, my favorite TV show", 0),
        ("Um, so uh the end", "So the end.", 0),
        ("tiene cinco años y un perro", "tiene 5 años y un perro", 0),
        ("八時に寝ます", "8時に寝ます", 0),
        ("um what's that", "what is that", 0),
        ("pay $15", "pay $50", 1),
        ("uh huh yes", "huh yes", 1),
        ("so um the cat", "so I'm the cat", 1),
        ("a cheap hotel", "achieve hotel", 2),
    ],
)
def test_only_mishearings_are_errors(said, heard, errors):
    assert word_errors(*spoken_pairs([said], [heard]))[0][0] == errors


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        ("$50", "Fifty dollars", True),
        ("$2.5M", "2,500,000 dollars", True),
        ("7:00 p.m.", "seven pm", True),
        ("July 9th, 2021", "the ninth of july twenty twenty one", True),
        ("415-555-0134", "four one triple five five oh one three four", True),
        ("my Colour", "my color", True),
        ("$9,100", "9 100", False),
        ("$15", "fifty dollars", False),
        ("7 am", "7 pm", False),
        ("0134", "134", False),
    ],
)
def test_values(first, second, equal):
    assert (normalise_values(first) == normalise_values(second)) == equal
    assert same_value(first, second) == equal


def test_an_ambiguous_reading_is_the_same_as_each_of_its_values():
    assert all(same_value(it, "fifteen fifty") for it in ("$15.50", "15:50", "1550"))
    assert not same_value("$15.50", "15:50")
