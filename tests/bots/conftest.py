from types import SimpleNamespace

import pytest

import mishear
from mishear.bots.calls import BotCalls
from mishear.bots.run import BotSettings, BotTest
from mishear.simulation.settings import Settings


class Scripted:
    """A simulator that hears each text as it is told to, so that every figure can be worked out."""

    channel_name, settings = "scripted", Settings()

    def __init__(self, hearings, language):
        self.hearings, self.model = hearings, SimpleNamespace(manifest={"language": language})

    def odds(self):
        return 1.0

    def hear(self, text, id, sample):
        return mishear.Heard(None, text, [self.hearings[text][sample]], [None], None)


@pytest.fixture(scope="session")
def scripted():
    def run(hearings, bot, cases=None, baseline=None, language=None, **settings):
        settings = BotSettings(len(next(iter(hearings.values()))), **settings)
        sim = Scripted(hearings, language)
        return BotTest(sim, cases or hearings, bot, settings, baseline).run()

    return run


@pytest.fixture
def ask():
    def answers(bot, texts, concurrency=1, timeout=20):
        calls = BotCalls(bot, concurrency, timeout)
        calls.ask(texts)
        calls.close()
        return [calls.answers[text] for text in texts]

    return answers


@pytest.fixture(scope="session")
def model(tourist_folder):
    return tourist_folder
