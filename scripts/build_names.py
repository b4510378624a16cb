"""Rebuild the list of English proper names that ships in the package, from SCOWL.

    apt-get install wamerican
    python scripts/build_names.py [ROOT]

A name is a word that the list has only with a capital: "Chicago" and "iPhone", but not "Bill".
A second file has the commoner words that it has only without one.
"""

import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq

from mishear.language.general import FOLDER
from mishear.text.writing.weights import NAMES, NO_NAMES

root = Path(sys.argv[1] if len(sys.argv) > 1 else "/")
words = (root / "usr/share/dict/american-english").read_text(encoding="utf-8").split()
common = {word.replace("'", "") for word in words if word.islower()}
names = {word.lower(): word for word in words if word.isalpha() and word.lower() not in common}
# The short ones are mostly chemical symbols, and mishearings of other things.
kept = [name for name in names.values() if len(name) > 3 or (len(name) == 3 and name.isupper())]
NAMES.write_text("\n".join(sorted([*kept, "I"])) + "\n", encoding="utf-8")
general = pq.read_table(FOLDER / "words.parquet")["word"][:20_000].to_pylist()
others = set(general) & set(words) - {word.lower() for word in words if not word.islower()}
NO_NAMES.write_text("\n".join(sorted(filter(str.isalpha, others))) + "\n", encoding="utf-8")
shutil.copy(root / "usr/share/doc/wamerican/copyright", NAMES.with_name("LICENSE"))
