"""Pietquin's Figs. 3 and 4 on a real recogniser: what `mishear confusable` predicts for a
grammar, against what PocketSphinx does with it. Recordings are kept, so a second run is quick.

Half of the grammars are everyday menus, and half are long, short or rhyming words. The phonetic
constants were fitted on another draw of words, with the same voices and recogniser.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pyarrow as pa
from menus import drawn_menus, everyday_menus
from scipy.stats import bootstrap, kstest, spearmanr

from mishear.phonetics.grammar import GrammarAnalysis, analyse_grammar
from mishear.recording.recorder import Recorder
from mishear.recording.saved import SavedTakes
from mishear.recording.settings import RecogniserSettings, RecordSettings
from mishear.text.align import word_errors

TRIALS = 128
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
SNRS = (25.0, 20.0, 15.0)


@dataclass
class Result:
    name: str
    everyday: bool
    analysis: GrammarAnalysis
    turns: pl.DataFrame

    @property
    def wer(self) -> float:
        return self.turns["errors"].sum() / self.turns["words"].sum()

    def confidences(self, right: bool) -> np.ndarray:
        return self.turns.filter((pl.col("errors") == 0) == right)["confidence"].to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=".cache/grammars", help="for recordings")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="draw the figures here")
    parser.add_argument("--seed", type=int, default=0, help="of the drawn grammars and the noise")
    parser.add_argument("--drawn-only", action="store_true", help="for a set to fit constants on")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    everyday = {} if args.drawn_only else everyday_menus()
    results = []
    print(f"{'grammar':20} size  distance  perplexity  predicted  real WER")
    for name, phrases in (everyday | drawn_menus(args.seed)).items():
        turns, found = record(name, phrases, args.work, args.seed), analyse_grammar(phrases)
        results.append(Result(name, name in everyday, found, turns))
        print(
            f"{name:20} {len(phrases):4} {found.mean_distance:9.2f} "
            f"{found.acoustic_perplexity:11.3f} {found.predicted_wer:10.1%} {results[-1].wer:9.1%}",
            flush=True,
        )
    pl.concat(r.turns for r in results).write_ndjson(args.work / f"turns-{args.seed}.jsonl")
    report_ranking("All", results)
    if everyday:
        report_ranking("Everyday", [result for result in results if result.everyday])
    report_confidence(results)
    if args.plots:
        plot_error_rates(results, args.plots / "perplexity.png")
        plot_confidence(results, args.plots / "confidence.png")


def record(name: str, phrases: list[str], work: Path, seed: int) -> pl.DataFrame:
    grammar = work / f"{name.replace(' ', '-')}-{seed}.txt"
    grammar.write_text("\n".join(phrases) + "\n")
    settings = RecordSettings(RecogniserSettings(grammar=str(grammar)), VOICES, SNRS, seed=seed)
    said = [phrases[trial % len(phrases)] for trial in range(TRIALS)]
    script = pa.table({"id": [f"{name}/{trial}" for trial in range(TRIALS)], "reference": said})
    turns = Recorder(settings, SavedTakes(str(work / "takes"))).record(script)
    errors, words = word_errors(turns["reference"], turns["hypothesis"])
    return pl.DataFrame(turns).with_columns(grammar=pl.lit(name), errors=errors, words=words)


def report_ranking(title: str, results: list[Result]) -> None:
    real = [result.wer for result in results]
    print(f"\n{title}, {len(results)} grammars: Spearman with real WER (95% interval)")
    for measure in ("acoustic_perplexity", "predicted_wer", "phrases"):
        values = [getattr(result.analysis, measure) for result in results]
        resampled = bootstrap(
            (values, real), _spearman, paired=True, n_resamples=1000, method="percentile", rng=0
        )
        low, high = resampled.confidence_interval
        print(f"  {measure:20} {_spearman(values, real):.2f} ({low:.2f} to {high:.2f})")
    gaps = [abs(result.analysis.predicted_wer - result.wer) for result in results]
    print(f"  real WER {np.mean(real):.1%}; predicted WER is out by {np.mean(gaps):.1%} on average")


def report_confidence(results: list[Result]) -> None:
    print("\nConfidence: real mean, predicted mean, Kolmogorov-Smirnov distance")
    for title, group in _thirds(results).items():
        for right in (True, False):
            real = np.concatenate([result.confidences(right) for result in group])
            gap = kstest(real, _predicted_cdf, (group, right)).statistic
            mean = 1 - _predicted_cdf(np.linspace(0, 1, 1001), group, right).mean()
            kind = "right" if right else "wrong"
            print(f"  {title}, {len(real):4} {kind}: {real.mean():.2f} {mean:.2f} {gap:.2f}")


def plot_error_rates(results: list[Result], path: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True, layout="constrained")
    real = np.array([100 * result.wer for result in results])
    everyday = np.array([result.everyday for result in results])
    measures = {"acoustic_perplexity": "Acoustic perplexity", "phrases": "Phrases in the grammar"}
    for panel, (measure, label) in zip(panels, measures.items(), strict=True):
        values = np.array([getattr(result.analysis, measure) for result in results])
        panel.scatter(values[everyday], real[everyday], label="everyday menus")
        panel.scatter(values[~everyday], real[~everyday], marker="^", label="drawn words")
        panel.set(xlabel=label, title=f"Spearman {_spearman(values, real):.2f}")
    panels[0].set_ylabel("PocketSphinx's WER (%)")
    panels[0].legend()
    panels[1].set_xscale("log")
    figure.savefig(path, dpi=100)


def plot_confidence(results: list[Result], path: Path) -> None:
    figure, panels = plt.subplots(2, 3, figsize=(9, 5), sharex=True, layout="constrained")
    edges = np.linspace(0, 1, 21)
    for column, (title, group) in zip(panels.T, _thirds(results).items(), strict=True):
        for panel, right in zip(column, (True, False), strict=True):
            real = np.concatenate([result.confidences(right) for result in group])
            predicted = np.diff(_predicted_cdf(edges, group, right)) / np.diff(edges)
            panel.hist(real, edges, density=True, alpha=0.6, label="PocketSphinx")
            panel.plot((edges[1:] + edges[:-1]) / 2, predicted, label="predicted")
        column[0].set_title(title.capitalize(), fontsize=10)
        column[1].set_xlabel("Confidence")
    panels[0, 0].set_ylabel("Density, heard right")
    panels[1, 0].set_ylabel("Density, heard wrong")
    panels[0, 0].legend()
    figure.savefig(path, dpi=100)


def _thirds(results: list[Result]) -> dict[str, list[Result]]:
    """The grammars in three groups, by mean inter-word distance."""
    ranked = sorted(results, key=lambda result: result.analysis.mean_distance)
    groups = [ranked[n * len(ranked) // 3 : (n + 1) * len(ranked) // 3] for n in range(3)]
    return {
        f"distance {g[0].analysis.mean_distance:.1f} to {g[-1].analysis.mean_distance:.1f}": g
        for g in groups
    }


def _predicted_cdf(scores: np.ndarray, group: list[Result], right: bool) -> np.ndarray:
    curves = [result.analysis.right if right else result.analysis.wrong for result in group]
    weights = [len(result.confidences(right)) for result in group]
    return np.average([curve.cdf(scores) for curve in curves], axis=0, weights=weights)


def _spearman(first: object, second: object) -> float:
    return spearmanr(first, second).statistic


if __name__ == "__main__":
    main()
