"""English phrases that differ only by a writer's habit: spellings, compounds and contractions."""

_SPELLINGS = """ok/okay, alright/all right, mr/mister, mrs/missus, etc/etcetera/et cetera,
    percent/per cent, email/e mail, emails/e mails, wifi/wi fi, online/on line, website/web site,
    anymore/any more, playlist/play list, healthcare/health care, cellphone/cell phone,
    voicemail/voice mail, postcode/post code, zipcode/zip code, takeaway/take away,
    touchscreen/touch screen, whiteboard/white board, headcount/head count, cannot/can not,
    grey/gray, programme/program, programmes/programs, cheque/check, catalogue/catalog,
    dialogue/dialog, licence/license, defence/defense, tyre/tire, tyres/tires, jewellery/jewelry,
    cancelled/canceled, travelled/traveled, travelling/traveling, doughnut/donut, mum/mom,
    barbecue/barbeque, till/til, because/cause, gonna/going to, wanna/want to, gotta/got to,
    kinda/kind of, sorta/sort of, mins/minutes, can't/cannot, won't/will not, i'm/i am,
    let's/let us, goodbye/good bye"""
_STEMS = {
    ("our", "or"): ("col fav flav hon hum lab neighb behavi harb rum", ",s,ed,ite,ites,ful,hood"),
    ("re", "er"): ("cent theat met lit fib kilomet centimet millimet millilit", ",s"),
    ("is", "iz"): (
        """organ real recogn apolog author custom final minim maxim optim priorit special summar
        standard emphas util critic personal modern mobil stabil harmon global""",
        "e,es,ed,ing,ation,ations",
    ),
}
_CONTRACTIONS = {
    ("'s", "is"): "what where when who how that there here it he she",
    ("'re", "are"): "you we they",
    ("'ve", "have"): "i you we they",
    ("'ll", "will"): "i you we they he she it that",
    ("'d", "would"): "i you we they he she",
    ("n't", "not"): "do does did is are was were have has had would could should",
}


def _groups() -> list[list[str]]:
    groups = [entry.strip().split("/") for entry in _SPELLINGS.split(",")]
    for middles, (stems, endings) in _STEMS.items():
        groups += [
            [stem + middle + ending for middle in middles]
            for stem in stems.split()
            for ending in endings.split(",")
        ]
    for (short, full), words in _CONTRACTIONS.items():
        groups += [[word + short, f"{word} {full}"] for word in words.split()]
    return groups


FILLERS = ("um", "uh", "erm")
"""Sounds of hesitation, which a recogniser may hear and not write."""

VARIANTS: dict[str, list[str]] = {}
"""For each phrase of one or two words, the other ways to write it."""
for _group in _groups():
    for _phrase in _group:
        VARIANTS.setdefault(_phrase, []).extend(it for it in _group if it != _phrase)
