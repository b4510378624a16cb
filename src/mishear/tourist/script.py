"""Writes the calls that the built-in corpus was recorded from."""

import csv
import json
from collections.abc import Iterator
from random import Random

from mishear.tourist import ONTOLOGY, VENUES
from mishear.tourist.phrasing import CallerTurn, Phrasing, act_of

VALUES: dict[str, list[str]] = json.loads(ONTOLOGY.read_text("utf-8"))["informable"]

Exchanges = Iterator[tuple[str, CallerTurn]]


def write_script(calls: int, seed: int) -> Iterator[dict[str, str | int]]:
    """The callers' turns, each with the system act that it answers."""
    random = Random(seed)
    venues = list(csv.DictReader(VENUES.read_text("utf-8").splitlines()))
    for number in range(calls):
        call = Call(random.choice(venues), random)
        for turn, (system_act, said) in enumerate(call.exchanges()):
            yield {
                "id": f"call-{number:03}/{turn}",
                "dialogue": f"call-{number:03}",
                "turn": turn,
                "system_act": system_act,
                "act": said.act,
                "reference": call.say.spoken(said),
            }


class Call:
    """One caller, who describes a venue, is offered it, and asks about it."""

    def __init__(self, venue: dict[str, str], random: Random):
        self.venue = venue
        self.random = random
        self.say = Phrasing(random)
        self.slots = [slot for slot in VALUES if venue[slot] and slot not in ("name", "type")]
        random.shuffle(self.slots)

    def exchanges(self) -> Exchanges:
        for part in (self._search(), self._enquire()):
            for system_act, said in part:
                if self._chance(0.06):
                    kind = self.random.choices(["null", "repeat", "restart"], [12, 7, 1])[0]
                    yield system_act, self.say.plain(kind)
                yield system_act, said

    def _search(self) -> Exchanges:
        if self._chance(0.1):
            yield "welcomemsg()", self.say.plain("hello")
        if self._chance(0.12):
            yield "welcomemsg()", self._inform("name")
            return
        count = self.random.choice([0, 1, 1, 2, 2, 3])
        typed = count == 0 or self._chance(0.85)
        stated = ["type"] * typed + self.slots[:count]
        opening = self.say.search({slot: self.venue[slot] for slot in stated})
        greeted = self.say.plain("hello").then(opening) if self._chance(0.12) else opening
        yield "welcomemsg()", greeted
        for slot in ["type"] * (not typed) + self.slots[count : count + 3]:
            if slot != "type" and self._chance(0.25):
                yield f"request({slot})", self.say.dontcare("this" if self._chance(0.6) else slot)
            else:
                yield f"request({slot})", self._inform(slot)
                yield from self._check(slot)

    def _check(self, slot: str) -> Exchanges:
        """The system may ask whether it heard right, and may not have."""
        if self._chance(0.22):
            yes = self.say.plain("affirm")
            answer = yes.then(self._inform(slot)) if self._chance(0.2) else yes
            yield act_of("expl-conf", {slot: self.venue[slot]}), answer
        elif self._chance(0.25):
            wrong = self._other(slot)
            no, deny = self.say.plain("negate"), self.say.about("deny", slot, wrong)
            right = self._inform(slot)
            answers = [no, no, no.then(right), deny, deny.then(right)]
            yield act_of("expl-conf", {slot: wrong}), self.random.choice(answers)

    def _enquire(self) -> Exchanges:
        offer = act_of("offer", {"name": self.venue["name"]})
        slot = self.random.choice(self.slots)
        if self._chance(0.25):
            yield offer, self.say.plain("reqalts")
        if self._chance(0.25):
            yield offer, self.say.alternative(slot, self._other(slot))
        if self._chance(0.3):
            slot = self.random.choice(["type", *self.slots, *self.slots])
            yield offer, self.say.about("confirm", slot, self.venue[slot])
        topics = ["addr", "phone", "postcode", "name", *self.slots]
        weights = [8, 8, 3, 0.5, *(1 for _ in self.slots)]
        asked = list(dict.fromkeys(self.random.choices(topics, weights, k=3)))
        while asked:
            count = 2 if self._chance(0.2) else 1
            slots, asked = asked[:count], asked[count:]
            yield offer, self.say.request(slots)
            offer = act_of("inform", {slot: self.venue[slot] for slot in slots})
        if self._chance(0.25):
            yield offer, self.say.plain(self.random.choice(["thankyou", "thankyou", "ack"]))
            yield "reqmore()", self.say.plain("bye")
        else:
            yield offer, self.say.plain("thankyou").then(self.say.plain("bye"))

    def _inform(self, slot: str) -> CallerTurn:
        return self.say.about("inform", slot, self.venue[slot])

    def _other(self, slot: str) -> str:
        return self.random.choice([value for value in VALUES[slot] if value != self.venue[slot]])

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability
