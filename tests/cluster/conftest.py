"""Real engines, worker processes and an S3 server. `tests/cluster/run` sets them up."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from mishear.tourist import CORPUS

HERE = Path(__file__).parent
CACHE = HERE.parents[1] / ".cache" / "cluster"
POOL_PORT, S3_PORT, JOB_PORT = 15000, 15001, 15002
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-Xmx3g"]
ENGINES = {"flink": ["--runner=FlinkRunner", "--parallelism=2"], "spark": ["--runner=SparkRunner"]}


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    routes = Path("/proc/net/route")
    if not routes.exists() or len(routes.read_text().splitlines()) > 1:
        pytest.fail("Beam's servers bind to every interface: start these with tests/cluster/run")


@contextmanager
def group(command, **settings):
    """A process whose children end with it."""
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **settings)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def server(command, port, log, **settings):
    with log.open("w") as out, group(command, stdout=out, stderr=out, **settings) as process:
        deadline = time.monotonic() + 120
        while not listening(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield


def addresses_of(pid):
    """Where a process and its children listen."""
    import psutil

    with suppress(psutil.Error):
        family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections()]
        return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
    return set()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="session")
def environment(home):
    """For every process. Of this checkout, they can import only a copy of `probes`."""
    shutil.copytree(HERE / "probes", home / "probes")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    return inherited | {
        "PYTHONPATH": str(home / "probes"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1,localhost",
        "no_proxy": "127.0.0.1,localhost",
    }


@pytest.fixture(scope="session")
def mishear(home, environment):
    """Runs the installed command, and returns what it wrote to standard error.

    `run.listened` then holds the address of each port on which it listened.
    """

    def run(*arguments, expect=0):
        command = [Path(sys.executable).with_name("mishear"), *arguments]
        log = home / "stderr.log"
        with log.open("w") as err, group(command, cwd=home, env=environment, stderr=err) as process:
            run.listened, deadline = set(), time.monotonic() + 900
            while (code := process.poll()) is None and time.monotonic() < deadline:
                run.listened |= addresses_of(process.pid)
                time.sleep(0.2)
        assert code == expect, log.read_text()
        return log.read_text()

    return run


@pytest.fixture(scope="session", params=ENGINES)
def engine(request, home, environment):
    """A job server, started as a user would. Gives the flags that use it."""
    serve, log = [HERE / "job-server", request.param, JOB_PORT], home / f"{request.param}.log"
    quick = {"JDK_JAVA_OPTIONS": " ".join(QUICK_JVM)}
    with server(serve, JOB_PORT, log, cwd=home, env=environment | quick):
        yield [*ENGINES[request.param], f"--job_endpoint=localhost:{JOB_PORT}"]


@pytest.fixture
def workers(tmp_path, environment):
    """Beam's worker pool, which starts a process for each worker. Gives the flags that use it."""
    (tmp_path / "notes").mkdir()
    pool = [sys.executable, "-m", "apache_beam.runners.worker.worker_pool_main"]
    with server(
        [*pool, f"--service_port={POOL_PORT}"],
        POOL_PORT,
        tmp_path / "pool.log",
        cwd=tmp_path / "notes",
        env=environment | {"WORKER_NOTES": str(tmp_path / "notes")},
    ):
        yield [
            "--environment_type=EXTERNAL",
            f"--environment_config=localhost:{POOL_PORT}",
            "--sdk_worker_parallelism=2",
        ]


@pytest.fixture(scope="session")
def logs(home):
    """The built-in corpus as one file, padded so that it is cut into several pieces."""
    rows = pq.read_table(CORPUS).slice(0, 2000).to_pylist()
    with (home / "logs.jsonl").open("w") as file:
        file.writelines(json.dumps(row | {"padding": "x" * 12_000}) + "\n" for row in rows)
    return "logs.jsonl"


@pytest.fixture(scope="session")
def model(mishear, logs):
    mishear("learn", logs, "-o", "local-model")
    return "local-model"


@pytest.fixture(scope="session")
def s3(home, environment):
    """The bucket `s3://bucket` on a SeaweedFS server, and the flags that reach it."""
    import boto3

    (home / "s3").mkdir()
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
    serve = [CACHE / "s3/bin/weed", "server", f"-dir={home}/s3", "-s3", f"-s3.port={S3_PORT}"]
    serve += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    serve += ["-master.volumeSizeLimitMB=100", "-volume.max=32", "-volume.minFreeSpace=100MiB"]
    endpoint = f"http://127.0.0.1:{S3_PORT}"
    with server(serve, S3_PORT, home / "s3.log", cwd=home, env=environment | keys):
        service = boto3.Session("test", "test", region_name="us-east-1").resource(
            "s3", endpoint_url=endpoint
        )
        flags = [f"--s3_endpoint_url={endpoint}", "--s3_region_name=us-east-1"]
        flags += ["--s3_access_key_id=test", "--s3_secret_access_key=test"]
        yield service.create_bucket(Bucket="bucket"), flags


@pytest.fixture(scope="session")
def read_with_spark(environment):
    def read(folder, *format_and_path):
        classes = f"{CACHE}/spark/dependency/*"
        opened = "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"
        java = ["java", *QUICK_JVM, opened, "-cp", classes, HERE / "ReadBack.java"]
        done = subprocess.run(
            [*java, *format_and_path], cwd=folder, env=environment, capture_output=True, timeout=600
        )
        assert done.returncode == 0, done.stderr.decode()[-3000:]
        return [json.loads(line) for line in done.stdout.splitlines()]

    return read
