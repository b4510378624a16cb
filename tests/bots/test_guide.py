import runpy
from pathlib import Path

import mishear

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_guides_weakness_is_real_and_its_fix_works():
    bots = runpy.run_path(str(EXAMPLES / "bot.py"))
    before, after = (
        mishear.check_bot("whisper-large", EXAMPLES / "cases.yml", bots[name], samples=50)
        for name in ("reply", "sturdy_reply")
    )
    assert not before.clean_failures and not after.clean_failures
    assert before.words[0].said in [*bots["INTENTS"], *bots["DAYS"]]
    assert after.pass_rate.value > before.pass_rate.value + 0.03
