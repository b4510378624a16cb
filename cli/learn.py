"""`mishear learn`"""

import argparse
from functools import partial

from mishear.channels.registry import CHANNELS
from mishear.cli.options import add_pipeline_options, add_reading_options, positive

_FILES = {
    "lm": "the dialogue system's own language model, ARPA or kenlm binary",
    "ontology": "slots and their values, as JSON, so the decoder knows values that the logs lack",
    "lexicon": "pronunciations, Kaldi or CMUdict style, that win over the built-in ones",
    "tasks": "error rates and confidence for each class of task, as TOML",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="logs with a reference and a hypothesis in each row: files, folders, globs, or -",
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="MODEL", help="the folder to write the model to"
    )
    parser.add_argument(
        "--channel",
        choices=CHANNELS,
        metavar="NAME",
        help=f"build only one of {', '.join(CHANNELS)} (default: all that the corpus supports)",
    )
    parser.add_argument(
        "--language",
        metavar="CODE",
        help="the logs' language, such as de or fr, for its sounds and numbers (default: guess)",
    )
    parser.add_argument(
        "--min-callers",
        type=positive,
        default=3,
        metavar="N",
        help="wording that fewer callers have is never replayed (default: 3; 1 for public data)",
    )
    parser.add_argument(
        "--base", metavar="MODEL", help="start from a ready-made model, or from an earlier one"
    )
    for name, meaning in _FILES.items():
        parser.add_argument(f"--{name}", metavar="FILE", help=meaning)
    add_reading_options(parser, paired=True)
    add_pipeline_options(parser)


def run(args: argparse.Namespace) -> None:
    from mishear.cli.running import check_outputs, run_pipeline, source_of
    from mishear.pipelines.learn import learn_from_files
    from mishear.transforms.learn_settings import learn_settings, learning_purpose

    files = {name: path for name in _FILES if (path := getattr(args, name))}
    settings = learn_settings(args.channel, args.language, args.min_callers, args.base, **files)
    source = source_of(args, args.files, learning_purpose(settings))
    check_outputs(args, [*source.paths, *files.values()])
    graph = partial(learn_from_files, source=source, folder=args.output, settings=settings)
    learned = run_pipeline(args, "Learning", graph, beside=args.output.rstrip("/"))
    print(*learned["summary"], f"Wrote {args.output}", sep="\n")
