"""Options that several commands share. Nothing heavy is imported here, so help appears at once."""

import argparse

from mishear.formats.names import INPUT_FORMATS, OUTPUT_FORMATS


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a ready-made model, or a model's folder")


def add_input_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="sentences or acts, as plain lines or a table: files, folders, globs, or -",
    )


def add_seed_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="the same seed gives the same noise (default: 0)",
    )


def add_reading_options(parser: argparse.ArgumentParser, paired: bool = False) -> None:
    """With `paired`, the corpus may also come as a file of references and one of hypotheses."""
    group = parser.add_argument_group("reading")
    if paired:
        group.add_argument(
            "--ref",
            metavar="FILE",
            help="what was said: lines, tables, subtitles or stm, in a file, folder or glob",
        )
        group.add_argument(
            "--hyp",
            metavar="FILE",
            help="what was recognised: the same, ctm, or a recogniser's JSON",
        )
    group.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help="a field's column, such as reference=Said, or turn= for none; may be repeated",
    )
    group.add_argument(
        "--input-format",
        choices=INPUT_FORMATS,
        metavar="FORMAT",
        help=f"the input's format, when its name does not tell: {', '.join(INPUT_FORMATS)}",
    )
    group.add_argument(
        "--encoding", default="utf-8", help="the encoding of text files (default: utf-8)"
    )
    group.add_argument(
        "--rejects", metavar="FILE", help="set bad rows aside here, with reasons, and carry on"
    )


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="a file, in the format that its name gives; a folder/ of shards; or - to print",
    )
    parser.add_argument(
        "--format",
        choices=OUTPUT_FORMATS,
        metavar="FORMAT",
        help=f"the output's format, when its name does not tell: {', '.join(OUTPUT_FORMATS)}",
    )


def add_page_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=_page, metavar="REPORT.html", help="write the report as one page"
    )


def _page(path: str) -> str:
    if not path.lower().endswith((".html", ".htm")):
        raise argparse.ArgumentTypeError(f"the report is a web page, so {path} must end in .html")
    return path


def add_pipeline_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(beam_flags=[])
    group = parser.add_argument_group(
        "running",
        "The run is local and uses every core, unless Beam's own options, such as "
        "--runner FlinkRunner, say otherwise.",
    )
    group.add_argument(
        "--summary", metavar="FILE", help="write how the run ended, and its counts, as JSON"
    )
    group.add_argument("--verbose", action="store_true", help="show Beam's log")
