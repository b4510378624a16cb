"""A short run is mostly imports, so each command makes only those that it needs."""

import subprocess
import sys

FOR_LEARNING = {"apache_beam", "sklearn", "scipy.sparse", "scipy.special", "kenlm", "jinja2"}


def imported_by(*commands):
    code = f"""
import sys
from contextlib import suppress
from mishear.cli.main import main
for command in {commands!r}:
    with suppress(SystemExit):
        assert main(command) == 0
print(*sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    return set(output.splitlines()[-1].split())


def test_hearing_imports_nothing_that_only_learning_needs(tourist_folder):
    modules = imported_by(
        ["try", "whisper-small", "send $15 to my brother", "--wer", "0.3"],
        ["try", tourist_folder, "inform(type=bar)", "--nbest", "3"],
        ["inspect", "whisper-small"],
    )
    assert "mishear.channels.contextual" in modules
    assert not modules & {*FOR_LEARNING, "mishear.migration.steps"}


def test_a_plain_try_does_not_make_arrow_import_pandas():
    assert "pandas" not in imported_by(["try", "whisper-small", "send $15 to my brother"])
