import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import grpc
import pytest

from mishear.cli import progress
from mishear.cli.main import COMMANDS, parse
from mishear.progress import Progress

HEAVY = {"apache_beam", "numba", "numpy", "pandas", "polars", "pyarrow"}


def test_help_imports_nothing_heavy():
    script = f"""
import sys, contextlib
from mishear.cli.main import main
for command in {[[], *([name] for name in COMMANDS)]}:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
    assert not {HEAVY} & set(sys.modules), command
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("usage: mishear") == len(COMMANDS) + 1


def test_beam_options_may_stand_anywhere():
    args = parse(
        [
            "simulate",
            "--runner",
            "FlinkRunner",
            "m",
            "--streaming",
            "a",
            "--parallelism",
            "4",
            "b",
            "-o",
            "out.csv",
            "--object_reuse",
            "--seed",
            "-3",
            "--job_server_jvm_properties=-Xmx1g",
        ]
    )
    assert (args.model, args.files, args.seed) == ("m", ["a", "b"], -3)
    assert args.beam_flags == [
        "--runner=FlinkRunner",
        "--streaming",
        "--parallelism=4",
        "--object_reuse",
        "--job_server_jvm_properties=-Xmx1g",
    ]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--sample", "3"], 2, "unknown option --sample: did you mean --samples?"),
        (["--runer", "FlinkRunner"], 2, "did you mean --runner?"),
        (["--runner=FlinkRunner", "--nbets=3"], 2, "did you mean --nbest?"),
        (["--samples", "0"], 2, "1 or more"),
        (["--direct_num_workers", "two"], 1, "invalid int value"),
        (["--runner", "FlonkRunner"], 1, "FlonkRunner"),
        (["--direct_running_mode", "multi_processing"], 1, "every network interface"),
        (["--runner", "FlinkRunner"], 1, "--job_endpoint HOST:8099"),
        (["--runner", "SparkRunner"], 1, "--job_endpoint HOST:8099"),
        (["--runner", "PrismRunner"], 1, "every network interface"),
        (["--runner", "PortableRunner", "--job_endpoint", "embed"], 1, "every network interface"),
        (["--wer", "20"], 1, "from 0 to 1"),
    ],
)
def test_a_wrong_option_is_an_error(mishear, here, model, logs, options, code, message):
    assert message in mishear("simulate", model, logs, "-o", "out.csv", *options, expect=code)
    assert not list(here.iterdir())


@pytest.mark.parametrize("options", [[], ["--runner", "DirectRunner"]])
def test_a_local_run_is_quiet_and_uses_no_network(mishear, model, logs, monkeypatch, options):
    used = []

    def refuse(*arguments, **_):
        used.append(arguments)
        raise AssertionError("the network was used")

    for owner, name in ((grpc, "server"), (socket, "socket"), (subprocess, "Popen")):
        monkeypatch.setattr(owner, name, refuse)
    printed = mishear("simulate", model, logs, "-o", "out.csv", *options)
    assert not used
    assert printed.err.endswith("Wrote 400 rows to out.csv\n") and "WARNING" not in printed.err
    assert not printed.out


def test_a_long_run_reports_progress(capsys, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    run = Progress()
    run.add(jobs=4, jobs_done=1, rows=1200)
    with progress.show_progress("Simulating", run):
        while not (shown := capsys.readouterr().err):
            time.sleep(0.01)
    assert shown.startswith("Simulating: 1,200 rows, 25%")


def test_ctrl_c_ends_a_run_at_once_and_leaves_earlier_output(here, model, logs, contents):
    (here / "out.jsonl").write_text("earlier")
    command = [
        Path(sys.executable).with_name("mishear"),
        "simulate",
        model,
        logs,
        "-o",
        "out.jsonl",
    ]
    with subprocess.Popen(
        [*command, "--samples=100000", "--channel=fixed", "--direct_num_workers=2"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell may ignore it.
    ) as process:
        try:
            while not list(here.glob(".mishear-*/*")):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=2) == 130
        finally:
            process.kill()
    assert contents(here) == {"out.jsonl": b"earlier"}
