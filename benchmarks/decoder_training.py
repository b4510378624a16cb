"""Does a decoder trained with simulated errors understand real recognitions better?

Each decoder learns from the references of DSTC2's learn file and, with the same total weight, noisy
copies of them. It is tested on the real hypotheses of the check file. A seed draws new noise.
Logs give one copy of each turn, but a simulator gives as many as are wanted.

    python benchmarks/decoder_training.py CORPORA
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from intervals import interval, print_table

import mishear
from mishear.corpus.settings import LearnSettings
from mishear.learning.fitting import learn
from mishear.semantics.decoder.learned import LearnedDecoder
from mishear.semantics.decoder.training import train_decoder
from mishear.semantics.keys import same_acts
from mishear.semantics.ontology import read_ontology

CHANNELS = ("fixed", "fragment", "contextual")
COPIES = (1, 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds dstc2/")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()

    folder, seeds = args.corpora / "dstc2", range(args.seeds)
    turns, check = (pl.read_ndjson(folder / f"{part}.jsonl") for part in ("learn", "check"))
    ontology = read_ontology(folder / "ontology.json")
    model = learn([turns.to_arrow()], LearnSettings(min_callers=1))
    clean = turns.select("id", "dialogue", "speaker", "condition", "act", "reference")

    def accuracy(noisy: pl.DataFrame) -> float:
        copies = noisy.height // turns.height
        said = turns.select(text="reference", act="act", count=copies)
        pairs = pl.concat([said, noisy.select(text="hypothesis", act="act", count=1)])
        decoder = LearnedDecoder(train_decoder(pairs, ontology))
        decoded = decoder.decode_many(check["hypothesis"])
        return 100 * same_acts(decoded, check["act"].to_arrow()).mean()

    def simulated(channel: str, copies: int, seed: int) -> pl.DataFrame:
        simulator = mishear.load(model, seed=seed, channel=channel, decoder="none")
        return pl.DataFrame(simulator.hear_many(clean.to_arrow(), samples=copies))

    scores = {"no errors": [accuracy(clean.with_columns(hypothesis="reference"))]}
    for name, copies in product(CHANNELS, COPIES):
        scores[f"{name} × {copies}"] = [accuracy(simulated(name, copies, s)) for s in seeds]
    scores["real hypotheses"] = [accuracy(turns)]

    floor, ceiling = np.mean(scores["no errors"]), np.mean(scores["real hypotheses"])
    rows = [
        [
            name,
            interval(figures),
            interval(100 * (np.array(figures) - floor) / (ceiling - floor), 0),
        ]
        for name, figures in scores.items()
    ]
    header = ["Trained with", "Acts exactly right (%)", "Share of the real gain (%)"]
    print_table("Decoding real hypotheses", header, rows)


if __name__ == "__main__":
    main()
