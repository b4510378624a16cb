"""`mishear record`"""

import argparse
import sys
from functools import partial

from mishear.cli.options import (
    add_input_argument,
    add_output_options,
    add_pipeline_options,
    add_reading_options,
    add_seed_option,
    positive,
)
from mishear.errors import MishearError
from mishear.recording.settings import SNRS, VOICES, RecogniserSettings, RecordSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_argument(parser)
    add_output_options(parser)
    parser.add_argument(
        "--model", help="a model that puts acts into words (default: as the built-in corpus does)"
    )
    parser.add_argument(
        "--samples", type=positive, default=1, metavar="N", help="record each row N times"
    )
    add_seed_option(parser)
    parser.add_argument(
        "--takes",
        metavar="FOLDER",
        help="keep what was heard here, for later runs too (default: OUT.takes, until done)",
    )

    speech = parser.add_argument_group("speech", "Each dialogue draws a voice and a noise level.")
    speech.add_argument(
        "--voice",
        action="append",
        help="a Piper voice's name, .onnx file or folder; may be repeated "
        f"(default: {', '.join(dict.fromkeys(VOICES))})",
    )
    speech.add_argument(
        "--snr",
        type=decibels,
        default=SNRS,
        metavar="DB,...",
        help="speech over pink noise; inf adds none "
        f"(default: {','.join(f'{snr:g}' for snr in SNRS)})",
    )
    speech.add_argument(
        "--wideband", action="store_true", help="leave out the 300 to 3,400 Hz telephone band"
    )

    hearing = parser.add_argument_group("recogniser")
    hearing.add_argument(
        "--recogniser",
        "--recognizer",
        default="pocketsphinx",
        metavar="NAME",
        help="pocketsphinx (the default), whisper, whisper:MODEL or your own module:function",
    )
    for name, meaning in {
        "lm": "a language model, ARPA or Sphinx binary",
        "sentences": "plain lines to make a language model from",
        "grammar": "a JSGF grammar, or one phrase a line",
    }.items():
        hearing.add_argument(f"--{name}", metavar="FILE", help=f"for pocketsphinx: {meaning}")
    hearing.add_argument(
        "--language", default="en", metavar="CODE", help="for whisper: the language (default: en)"
    )
    add_reading_options(parser)
    add_pipeline_options(parser)


def decibels(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


def run(args: argparse.Namespace) -> None:
    from mishear.cli.running import output_of, run_pipeline, source_of
    from mishear.formats import write_turns
    from mishear.pipelines.record import record
    from mishear.recording.recorder import Recorder
    from mishear.recording.saved import SavedTakes
    from mishear.recording.script import read_script
    from mishear.storage.files import AnyFiles, absolute, refuse_overwrite
    from mishear.storage.models import locate_model
    from mishear.transforms.record import RecordTurns, SayActs
    from mishear.transforms.shared import Shared

    settings = _settings(args)
    source = source_of(args, args.files, "simulate")
    reads = [*settings.recogniser.files.values(), *filter(None, [args.model])]
    takes = args.takes or f"{'stdout' if args.output == '-' else absolute(args.output)}.takes"
    refuse_overwrite(takes, [*source.paths, args.output])
    saved = SavedTakes(absolute(takes), AnyFiles())
    with output_of(args, reads, source) as output:
        script, rejects = read_script(source.pieces, args.samples)
        if source.rejects:
            write_turns(rejects, source.rejects)
        args.counts |= {"read": sum(map(len, script)) // args.samples + len(rejects)}
        args.counts |= {"rejected": len(rejects)}
        if rejects:
            _say(f"Set aside {len(rejects):,} of {args.counts['read']:,} rows in {args.rejects}")
        if not any(script):
            raise MishearError("there are no turns to record")
        recorder = Shared(Recorder, settings, saved)
        recorder.get()  # A bad model should fail before the run starts.
        if count := saved.count():
            _say(f"Found {count:,} takes in {takes}: any that match will not be recorded again")
        say, hear = (
            SayActs(args.model and locate_model(args.model), args.seed),
            RecordTurns(recorder),
        )
        graph = partial(record, script=script, say=say, hear=hear, output=output)
        result = run_pipeline(args, "Recording", graph, output.path)
    if not args.takes:
        saved.clear()
    if args.output != "-":
        _say(f"Wrote {result['written']:,} turns to {args.output}")
    _say(_error_rates(result["conditions"]))


def _settings(args: argparse.Namespace) -> RecordSettings:
    return RecordSettings(
        RecogniserSettings(args.recogniser, args.lm, args.sentences, args.grammar, args.language),
        voices=tuple(args.voice or VOICES),
        snrs=args.snr,
        telephone=not args.wideband,
        seed=args.seed,
    )


def _error_rates(conditions: dict[str, list[int]]) -> str:
    rates = {name: errors / max(words, 1) for name, (errors, words) in conditions.items()}
    errors, words = map(sum, zip(*conditions.values(), strict=True))
    each = ", ".join(f"{name} {rates[name]:.1%}" for name in sorted(rates, key=rates.__getitem__))
    return f"Word error rate {errors / max(words, 1):.1%} ({each})"


def _say(message: str) -> None:
    print(message, file=sys.stderr)
