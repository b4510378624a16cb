import json
import re
import runpy
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

import mishear
from mishear.cli.main import main

RECIPES = Path(__file__).parents[2] / "examples" / "server_bots.py"
SENTENCES = ["a cheap bar near the castle", "i want italian food", "what is the phone number"]
BOTS = """
import asyncio, os, time

def echo(text):
    print("thinking")
    return text

def steady(text):
    return "find"

def wanders(text):
    os.chdir(os.path.dirname(__file__) + "/elsewhere")

def broken(text):
    raise KeyError("key")

def hangs(text):
    os.write(1, b"past Python's own stream")
    if text != "i want italian food":
        return "find"
    return asyncio.to_thread(time.sleep, 600)

def stalls(text):
    if "phone" in text:
        print("stalled", flush=True)
        time.sleep(600)
    return "find"
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("cases.txt").write_text("\n".join(SENTENCES))
    Path("some_bots.py").write_text(BOTS)
    yield
    sys.modules.pop("some_bots", None)


@pytest.fixture
def run(model, capsys):
    def command(bot, *options, cases="cases.txt"):
        code = main(["test", model, cases, "--bot", f"some_bots:{bot}", *options])
        return code, *capsys.readouterr()

    return command


def test_every_report_is_written_and_a_low_rate_exits_4(run):
    options = "--fail-under", "0.99", "--json", "-o", "out/report.html", "--junit", "junit.xml"
    code, out, err = run("echo", *options, "--sweep", "0.4,0,0.1")
    report = json.loads(out)
    assert code == 4 and "thinking" in err
    assert f"{report['pass_rate']['value']:.1%}" in Path("out/report.html").read_text()
    assert "under the 99% required" in Path("junit.xml").read_text()
    rates = [point["pass_rate"]["value"] for point in report["curve"]]
    assert rates[0] == 1 > rates[1] > rates[2]
    assert run("steady", "--fail-under", "1")[0] == 0


def test_a_bot_that_never_answers_does_not_pass(run):
    code, out, _ = run("broken", "-o", "report.html", "--junit", "junit.xml")
    assert code == 1 and "KeyError: 'key'" in out
    assert run("broken", "--fail-under", "0")[0] == 4


def test_reports_go_where_they_were_asked_for_though_the_bot_changes_folder(run, tmp_path):
    Path("elsewhere").mkdir()
    run("wanders", "--junit", "junit.xml")
    assert (tmp_path / "junit.xml").exists()


def test_labels_come_from_rasa_or_a_chosen_column(run):
    Path("nlu.yml").write_text("nlu:\n- intent: greet\n  examples: |\n    - hi [ann](name)\n")
    Path("cases.csv").write_text("text,intent,gold\nhi there,find,greet\n")
    for cases, options, labels in [
        ("nlu.yml", [], "greet(name=ann)"),
        ("cases.csv", ["--column", "intent=gold"], "greet"),
    ]:
        report = json.loads(run("steady", "--json", *options, cases=cases)[1])
        assert report["clean_failures"][0]["expected"] == labels


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--junit", "cases.txt"], "would overwrite"),
        (["--junit", "some_bots.py"], "would overwrite"),
        (["--junit", "some_bots.py/junit.xml"], "some_bots.py"),
        (["--baseline", "cases.txt"], "not the output of mishear test"),
        (["--fail-under", "90"], "0.9 is 90%"),
        (["--sweep", "10"], "from 0 to 1"),
        (["--timeout", "0"], "above 0"),
        (["--nbest", "3"], "does not apply"),
    ],
)
def test_a_mistake_is_refused_before_any_call(run, options, cause):
    code, _, err = run("echo", *options)
    assert code == 1 and cause in err and "thinking" not in err


def _start(model, bot, *options):
    program = "import sys; from mishear.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "test", model, "cases.txt", "--json", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*command, "--bot", f"some_bots:{bot}"], **pipes)


def test_a_hung_call_does_not_keep_the_process_alive(model):
    process = _start(model, "hangs", "--timeout", "0.5")
    try:
        report = json.loads(process.communicate(timeout=120)[0])
    finally:
        process.kill()
    assert process.returncode == 0
    assert report["errors"] == [
        {"cause": "no answer within 0.5 s", "texts": 1, "example": SENTENCES[1]}
    ]


def test_ctrl_c_still_writes_the_reports(model):
    process = _start(model, "stalls", "--junit", "junit.xml")
    try:
        next(line for line in process.stderr if "stalled" in line)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=20)[0])
    finally:
        process.kill()
    assert process.returncode == 130 and report["interrupted"]
    assert "Interrupted" in Path("junit.xml").read_text()


@pytest.mark.parametrize("wer", [None, 0.3])
def test_a_case_keeps_its_noise_whatever_the_other_cases(model, wer):
    def failures(cases, seed=0):
        report = mishear.check_bot(mishear.load(model, seed, wer=wer), cases, str, samples=30)
        return {case.said: case.failures for case in report.cases if case.said in SENTENCES}

    first = failures(SENTENCES)
    assert all(first.values())
    assert failures([*(f"bar number {n}" for n in range(70)), *reversed(SENTENCES)]) == first
    assert failures(SENTENCES, seed=1) != first


def test_check_bot_fails_a_test_with_the_summary(model):
    for cases in "cases.txt", pd.DataFrame({"text": SENTENCES}):
        assert mishear.check_bot(model, cases, "some_bots:steady", fail_under=1).samples == 30
    with pytest.raises(AssertionError, match=r"(?s)under the 99% required.*smallest mishearing"):
        mishear.check_bot(model, SENTENCES, str, fail_under=0.99)


class Server(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.headers["Content-Type"] == "application/json"
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
        answer = {"intent": "find", "slots": {"price": "cheap" if "cheap" in text else None}}
        if self.path == "/model/parse":
            entities = [
                {"entity": "price", "start": it.start(), "end": it.end(), "value": "cheap"}
                for it in re.finditer("cheap", text)
                for _extractor in range(2)
            ]
            intent = {"name": "find", "confidence": 1 / (1 + len(text))}
            answer = {"text": text, "intent": intent, "entities": entities}
        self.send_response(500 if "food" in text else 200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("recipe", "variable"), [("http_reply", "BOT_URL"), ("rasa_reply", "RASA_URL")]
)
def test_the_manuals_recipes_reach_a_server(model, monkeypatch, recipe, variable):
    bot = runpy.run_path(str(RECIPES))[recipe]
    cases = [{"text": SENTENCES[0], "intent": "find", "slots": {"price": "cheap"}}, SENTENCES[1]]
    with ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(variable, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        sim = mishear.load(model, wer=0.4)
        report = mishear.check_bot(sim, cases, bot, samples=30, concurrency=4)
        server.shutdown()
    assert report.slots[0].slot == "price" and 0 < report.slots[0].no_value < 30
    assert "HTTP Error 500" in report.clean_failures[0].answer
