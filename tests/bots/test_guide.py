import re
import sys
from pathlib import Path

import mishear

GUIDE = (Path(__file__).parents[2] / "docs/guides/testing-a-bot.md").read_text()


def test_the_guides_weakness_is_real_and_its_fix_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    named = re.search(r"^mishear test (\S+)", GUIDE, re.MULTILINE)[1]
    weak, cases, mended = re.findall(r"<<'END'\n(.*?)^END", GUIDE, re.DOTALL | re.MULTILINE)
    Path("cases.yml").write_text(cases)
    Path("bot.py").write_text(mended)

    before, after = (
        mishear.check_bot(named, "cases.yml", _function(bot, "reply"), samples=50)
        for bot in (weak, mended)
    )
    assert not before.clean_failures and not after.clean_failures
    assert before.words[0].said in weak
    assert after.pass_rate.value > before.pass_rate.value + 0.03

    in_pytest = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1]
    _function(in_pytest, "test_the_bot_survives_the_recogniser")()
    del sys.modules["bot"]


def _function(code, name):
    names = {}
    exec(code, names)
    return names[name]
