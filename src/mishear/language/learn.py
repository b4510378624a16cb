"""The language model's part of a model: estimated from the corpus, or the user's own."""

import gzip
import zlib

import polars as pl

from mishear.corpus.aligned import Aligned
from mishear.corpus.counts import subtract
from mishear.corpus.evidence import Evidence
from mishear.errors import MishearError
from mishear.language.arpa import read_arpa, write_arpa
from mishear.language.kneser_ney import estimate
from mishear.language.ngrams import NGRAMS
from mishear.language.scoring import ARPA_FILE, BINARY_FILE, BINARY_MAGIC, LanguageModel
from mishear.model.folder import Model


def fit_language_model(evidence: Evidence) -> Model:
    """The counts are kept too, so that later logs can be added to them."""
    if given := evidence.settings.lm:
        return parse_language(given.content, given.name)
    if "ngrams" not in evidence.counts:
        return Model()
    return fit_language(evidence.counts["ngrams"]) | Model(tables=evidence.counts)


def language_without(evidence: Evidence, held: Aligned) -> Model:
    """For trials: a language model that had seen these sentences would make them look too safe."""
    if "ngrams" not in evidence.model.tables:
        return evidence.model
    rest = subtract(evidence.model.tables["ngrams"], evidence.recount(NGRAMS, held))
    return evidence.model | fit_language(rest) if rest.height else evidence.model


def fit_language(counts: pl.DataFrame) -> Model:
    """From the merged tables of `count_ngrams`."""
    return Model(files={ARPA_FILE: write_arpa(estimate(counts))})


def parse_language(content: bytes, name: str) -> Model:
    """From the bytes of the file `name`, which is gzipped if it ends in .gz."""
    try:
        if name.endswith(".gz"):
            content = gzip.decompress(content)
        if content.startswith(BINARY_MAGIC):
            files = {BINARY_FILE: content}
        else:
            files = {ARPA_FILE: write_arpa(read_arpa(content.decode("utf-8-sig")))}
        LanguageModel.of(files)  # A file that kenlm refuses must fail now, not when simulating.
    except UnicodeDecodeError as error:
        raise MishearError(f"{name}: neither an ARPA file in UTF-8 nor a kenlm binary") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise MishearError(f"{name}: the gzip file is damaged: {error}") from error
    except MishearError as error:
        raise MishearError(f"{name}: {error}") from error
    return Model(files=files)
