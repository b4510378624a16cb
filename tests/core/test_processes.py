"""Simulators in forked processes, and copies of them."""

import copy
import faulthandler
import multiprocessing
import pickle
import sys

import polars as pl

import mishear

SAID = "i want a cheap zorblat for $15 near the castle"
FORK = multiprocessing.get_context("fork")


def in_fork(function):
    """Its result, from a daemonic child as pools and data loaders make. A hang shows its place."""
    receiver, sender = FORK.Pipe(duplex=False)

    def child():
        faulthandler.dump_traceback_later(90, exit=True, file=sys.__stderr__)
        sender.send(function())

    process = FORK.Process(target=child, daemon=True)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    finally:
        process.kill()
        process.join()


def hear_every_way(sim):
    entities = [{"start": 9, "end": 14, "entity": "pricerange"}]
    rows = [{"id": 1, "reference": SAID, "entities": entities}, {"id": 2, "act": "bye()"}]
    menu = {"grammar": ["yes", "less"]} if sim.channel_name == "phonetic" else {}
    return (
        sim.hear(SAID, id=1, dialogue="d").nbest,
        sim.hear("yes", id=1, **menu).nbest,
        sim.hear_act("inform(type=bar)", id=2, system_act="request(type)").nbest,
        sim.hear_many(rows).to_pylist(),
        sim.hear_many(pl.DataFrame({"id": [1], "reference": [SAID]})).to_pylist(),
        sim.tune([SAID]),
    )


def test_a_child_hears_and_loads_as_its_parent_does(tourist_folder, tourist_model, monkeypatch):
    monkeypatch.setattr("mishear.simulation.dial.TUNING_WORDS", 3000)

    def load_all():
        channels = tourist_model.manifest["channels"]
        return [mishear.load(tourist_folder, channel=name, wer=0.2, nbest=2) for name in channels]

    expected, unused = [hear_every_way(sim) for sim in load_all()], load_all()
    inherited, loaded = in_fork(
        lambda: [[hear_every_way(sim) for sim in sims] for sims in (unused[:1], load_all())]
    )
    assert inherited == expected[:1] and loaded == expected


def noise(sim):
    single = [sim.hear(SAID).hypothesis for _ in range(10)]
    return (*single, *sim.hear_many([SAID] * 10)["hypothesis"].to_pylist())


def test_each_copy_has_noise_of_its_own_unless_it_is_seeded(tourist_folder):
    sim = mishear.load(tourist_folder, channel="fixed")
    sim.hear(SAID, id=0)
    packed = pickle.dumps(sim)
    copies = [pickle.loads(packed), pickle.loads(packed), copy.copy(sim)]
    forked = [in_fork(lambda: noise(sim)) for _ in range(2)]
    assert len({*forked, *map(noise, copies), noise(sim)}) == 6

    def seeded(twin, seed):
        twin.reseed(seed)
        return noise(twin)

    assert in_fork(lambda: seeded(sim, 7)) == seeded(copies[0], 7) != seeded(copies[0], 8)
