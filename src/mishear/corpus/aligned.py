"""A batch of turns, tokenised and aligned: what every counter starts from."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mishear.compiled.random import mix
from mishear.compiled.strings import to_arrow
from mishear.corpus.sample import column_hashes
from mishear.text.align import Links, align
from mishear.text.pairs import spoken_pairs
from mishear.text.tokens import Tokens, tokenise


class Aligned(NamedTuple):
    turns: pa.Table
    """As logged. `said` and `heard` are in spoken form."""
    said: Tokens
    heard: Tokens
    links: Links

    def logged(self) -> np.ndarray:
        """Whether each turn has a hypothesis. One that has none is aligned with itself."""
        if "hypothesis" not in self.turns.column_names:
            return np.zeros(self.turns.num_rows, bool)
        return self.turns["hypothesis"].is_valid().to_numpy()

    def spoken(self) -> pa.Table:
        """The turns with both texts in spoken form, which is what a channel takes and gives."""
        columns = dict(zip(self.turns.column_names, self.turns.columns, strict=True))
        heard = pc.if_else(self.logged(), to_arrow(self.heard.texts), None)
        return pa.table(columns | {"reference": to_arrow(self.said.texts), "hypothesis": heard})

    def take(self, rows: np.ndarray) -> "Aligned":
        """These turns. Their spoken forms, which cost the most, are not worked out again."""
        said, heard = (to_arrow(side.texts).take(rows) for side in (self.said, self.heard))
        return align_texts(self.turns.take(rows), said, heard)

    def named_callers(self) -> np.ndarray:
        """A hash of each turn's `speaker`, else of its `dialogue`, else 0.

        A `synthetic` turn's speaker is only a voice, and its sentence may have been recorded many
        times. So its caller is its dialogue, else its sentence.
        """
        speakers, dialogues = (column_hashes(self.turns, name) for name in ("speaker", "dialogue"))
        callers = np.where(speakers != 0, speakers, dialogues)
        if "synthetic" not in self.turns.column_names:
            return callers
        marks = pc.utf8_lower(self.turns["synthetic"].cast(pa.string()))
        authors = np.where(dialogues != 0, dialogues, column_hashes(self.turns, "reference"))
        return np.where(pc.equal(marks, "true").fill_null(False).to_numpy(), authors, callers)

    def callers(self) -> np.ndarray:
        """A key for each turn's caller. A turn that names none is a caller of its own."""
        named = self.named_callers()
        return np.where(named != 0, named, mix(np.arange(len(named)), 0))

    def right(self) -> np.ndarray:
        """Whether each link is one word, heard as itself."""
        links = self.links
        right = (links.said_size == 1) & (links.heard_size == 1)
        right[right] = self.said.ids[links.said_at[right]] == self.heard.ids[links.heard_at[right]]
        return right

    def link_errors(self) -> np.ndarray:
        """The word edits in each link."""
        return np.maximum(self.links.said_size, self.links.heard_size) - self.right()

    def errors(self) -> np.ndarray:
        """The word edits in each turn."""
        edits = np.bincount(self.links.row, self.link_errors(), self.turns.num_rows)
        return edits.astype(np.int64)


def align_pairs(turns: pa.Table, language: str | None = None) -> Aligned:
    """A sentence with no hypothesis is aligned with itself."""
    references = hypotheses = turns["reference"]
    if "hypothesis" in turns.column_names:
        hypotheses = pc.coalesce(turns["hypothesis"].cast(references.type), references)
    return align_texts(turns, *spoken_pairs(references, hypotheses, language))


def align_texts(turns: pa.Table, references: Any, hypotheses: Any) -> Aligned:
    """From two texts for each turn, as they stand."""
    said, heard = tokenise(references), tokenise(hypotheses)
    return Aligned(turns, said, heard, align(said, heard))
