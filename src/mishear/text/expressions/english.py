"""The English words and signs that expressions are made of."""

_list = str.split


def _table(text: str) -> dict[str, str]:
    return dict(entry.strip().split(" ", 1) for entry in text.split(","))


SMALL = _list(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
)
TENS = _list("twenty thirty forty fifty sixty seventy eighty ninety")
SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000}
VALUES = {word: n for n, word in enumerate(SMALL)} | {w: 20 + 10 * n for n, w in enumerate(TENS)}

_IRREGULAR = _table(
    "one first, two second, three third, five fifth, eight eighth, nine ninth, twelve twelfth"
)
ORDINALS = {
    word: _IRREGULAR.get(word) or (word[:-1] + "ieth" if word in TENS else word + "th")
    for word in (*SMALL[1:], *TENS, "hundred", *SCALES)
}
DECADES = {word: word[:-1] + "ies" for word in TENS}
REPEATS = {"double": 2, "triple": 3}

MONTHS = _list(
    "january february march april may june july august september october november december"
)

CURRENCIES = _table("$ dollar, € euro, £ pound, ¥ yen, ₹ rupee")
CENTS = {"$": ("cent", "cents"), "€": ("cent", "cents"), "£": ("penny", "pence")}
MEASURES = _table(
    """kg kilogram, g gram, mg milligram, mcg microgram, lb pound, oz ounce, km kilometer,
    cm centimeter, mm millimeter, ft foot, mi mile, ml milliliter, mph mile per hour,
    km/h kilometer per hour, ° degree, °C degree celsius, °F degree fahrenheit, GB gigabyte,
    MB megabyte, TB terabyte, kWh kilowatt hour, Hz hertz, dB decibel, min minute, hr hour"""
)


def _plural(name: str) -> str:
    words = name.split()
    at = -1 if name == "kilowatt hour" else 0
    words[at] = {"foot": "feet", "hertz": "hertz", "yen": "yen"}.get(words[at], words[at] + "s")
    return " ".join(words)


UNITS = {sign: (name, _plural(name)) for sign, name in (MEASURES | CURRENCIES).items()}
UNITS["%"] = ("percent", "percent")
"""For each sign, how one is said and how several are."""
UNIT_NAMES = {name: sign for sign, names in UNITS.items() for name in names} | {"per cent": "%"}

ABBREVIATIONS = _table(
    """Dr doctor, Prof professor, Jr junior, Sr senior, St saint, Mt mount, Ave avenue,
    Rd road, Blvd boulevard, Ln lane, Hwy highway, Apt apartment, Dept department, Ltd limited,
    Acct account, Appt appointment, Ext extension, vs versus, Feb february, Apr april, Aug august,
    Sep september, Sept september, Oct october, Nov november, Dec december, Tue tuesday,
    Tues tuesday, Thu thursday, Thurs thursday, Fri friday"""
)
AFTER_A_NAME = {"St": "street", "Dr": "drive"}
BEFORE_A_NUMBER = _table("Jan january, Mar march, Jun june, Jul july, No. number, # number")
SIGNS = _table("& and, + plus, = equals, × times, ÷ divided by, @ at, e.g. for example")
FRACTIONS = _table("1/2 one half, 1/3 one third, 2/3 two thirds, 1/4 one quarter")
FRACTIONS |= {"3/4": "three quarters", "24/7": "twenty four seven"}

ADDRESS_SIGNS = _table(". dot, @ at, _ underscore, - dash, / slash, + plus, : colon")
DOMAINS = _list("com org net edu gov io co uk ca au de info biz app dev ai")
