from html.parser import HTMLParser

import pyarrow as pa

from mishear.evaluation.assessment import evaluate
from mishear.evaluation.page import render_page

MARKUP = "<blink onclick='x'>\"&amp; {{ 7 * 7 }}</blink>"


class Page(HTMLParser):
    def __init__(self, report, name="model"):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(render_page(report, name, [name]))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_page_needs_no_script_and_no_other_file(report):
    page = Page(report)
    assert "svg" in page.tags and not page.tags & {"script", "link", "img", "iframe"}
    assert not {name for name, _ in page.attributes} & {"src", "href"}
    assert "url(" not in page.text and "@import" not in page.text


def test_the_verdict_comes_first_and_every_figure_follows(report):
    page = Page(report)
    assert page.text.index(report.verdict.headline) < page.text.index("Word error rate")
    assert f"{report.real.wer.value:.1%} real" in page.text
    assert {value for name, value in page.attributes if name == "id"} == set(report.figures)
    assert "The real dialogues had another manager" in page.text


def test_corpus_text_stays_text(channels):
    act = 'inform(food="<blink>")|<blink>'
    turn = {"reference": f"a {MARKUP}", "hypothesis": f"<blink> {MARKUP} b", "condition": MARKUP}
    turns = pa.Table.from_pylist([turn | {"id": str(n), "act": act} for n in range(12)])
    page = Page(evaluate(channels, [turns]), name=MARKUP)
    assert "blink" not in page.tags and "onclick" not in dict(page.attributes)
    assert f"a {MARKUP}" in page.text and act in page.text


def test_it_says_why_the_random_baseline_is_missing(channels, logs, monkeypatch):
    alone = {"contextual": channels["contextual"]}
    assert "the fixed channel was not tested" in Page(evaluate(alone, [logs.slice(0, 96)])).text
    monkeypatch.setitem(alone["contextual"].model.manifest, "channels", ["contextual"])
    assert "the model has no fixed channel" in Page(evaluate(alone, [logs.slice(0, 96)])).text
