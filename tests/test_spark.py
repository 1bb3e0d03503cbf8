"""Spark runs embedded, and on a real standalone master and worker that these tests start on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path

import joblib
import numpy as np
import psutil
import pyspark
import pytest
from sklearn.datasets import make_regression
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import RandomizedSearchCV

from bdlearn.spark import start_spark
from bdlearn.support.errors import BdlearnError

# Short-lived Java processes spend much of their time optimising code that they never run again.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
needs_bash = pytest.mark.skipif(
    sys.platform == "win32", reason="the test launches Java through a shell script"
)


@pytest.fixture(autouse=True)
def quick_java(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", QUICK_JAVA)


@pytest.fixture
def silent_port():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def daemon(role, *arguments, folder):
    command = [
        Path(pyspark.__file__).parent / "bin" / "spark-class",
        f"org.apache.spark.deploy.{role.lower()}.{role}",
        *["--host", "127.0.0.1", "--webui-port", "0", *arguments],
    ]
    environment = os.environ | {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
    }
    log = folder / f"{role}.log"
    with log.open("w") as output:
        process = psutil.Popen(command, env=environment, stdout=output, stderr=subprocess.STDOUT)
    try:
        yield process, log
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def wait_for(words, process, log):
    deadline = time.monotonic() + 180
    while words not in log.read_text():
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)


@pytest.fixture
def cluster(tmp_path):
    """The master's address, and the worker's process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"spark://127.0.0.1:{port}"
    with ExitStack() as running:
        master = running.enter_context(daemon("Master", "--port", str(port), folder=tmp_path))
        wait_for("I have been elected leader", *master)
        offer = ["--cores", "2", "--memory", "1g", "--work-dir", str(tmp_path)]
        worker = running.enter_context(daemon("Worker", *offer, address, folder=tmp_path))
        wait_for("Successfully registered", *worker)
        yield address, worker[0].pid


def listens_on(spark):
    java = psutil.Process(spark.sparkContext._gateway.proc.pid)
    sockets = [
        found for member in [java, *java.children(recursive=True)] for found in member.net_connections()
    ]
    return [
        ip_address(found.laddr.ip.removeprefix("::ffff:")) for found in sockets if found.status == "LISTEN"
    ]


def test_embedded_spark_is_quiet_and_listens_on_loopback_alone(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = start_spark()
    assert first.sparkContext.master == "local[2]"
    with start_spark(cores=1, settings={"spark.app.name": "second"}) as spark:
        assert (spark.sparkContext.master, spark.sparkContext.appName) == ("local[1]", "second")
        assert spark.sparkContext.parallelize([0], 1).map(lambda _: sys.prefix).collect() == [sys.prefix]
        addresses = listens_on(spark)
    assert addresses and all(address.is_loopback for address in addresses)
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


@needs_bash
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_search_on_a_cluster_runs_on_its_worker_and_gives_the_serial_scores(cluster):
    address, worker = cluster
    X, y = make_regression(80, 5, noise=10, random_state=0)

    def scoring(model, X, y):
        on_worker = worker in [parent.pid for parent in psutil.Process().parents()]
        return {"r2": model.score(X, y), "on_worker": on_worker}

    forest = RandomForestRegressor(5, random_state=0)
    search = RandomizedSearchCV(
        forest, {"max_depth": range(1, 9)}, n_iter=3, cv=2, scoring=scoring, refit=False, random_state=0
    )
    serial = search.fit(X, y).cv_results_
    with start_spark(address) as spark:
        assert spark.sparkContext.parallelize(range(10), 1).sum() == 45
        with joblib.parallel_config(backend="spark", n_jobs=-1):
            spread = search.fit(X, y).cv_results_
        assert all(address.is_loopback for address in listens_on(spark))
    assert not serial["mean_test_on_worker"].any() and spread["mean_test_on_worker"].all()
    np.testing.assert_array_equal(spread["mean_test_r2"], serial["mean_test_r2"])
    assert len(set(serial["mean_test_r2"])) == 3


def test_missing_java_is_named(monkeypatch, tmp_path):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BdlearnError, match="Java was not found.*Install"):
        start_spark()


def test_a_stale_java_home_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(BdlearnError, match="JAVA_HOME is .* no bin/java"):
        start_spark()


@needs_bash
def test_a_java_that_cannot_run_spark_is_quoted(monkeypatch, tmp_path):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text("#!/bin/sh\necho UnsupportedClassVersionError >&2\nexit 1\n")
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr(pyspark.SparkContext, "_gateway", None)
    with pytest.raises(BdlearnError, match="(?s)Java 17.*UnsupportedClassVersionError"):
        start_spark()


@pytest.mark.parametrize(
    "form", ["", "127.0.0.1:{}", "http://127.0.0.1:{}", "spark://127.0.0.1", "spark://:x"]
)
def test_a_malformed_address_gets_an_example(form, silent_port):
    with pytest.raises(BdlearnError, match="looks like 'spark://"):
        start_spark(form.format(silent_port))


def test_a_master_that_is_not_running_is_reported_at_once(silent_port):
    with pytest.raises(BdlearnError, match="No Spark master answers"):
        start_spark(f"spark://127.0.0.1:{silent_port}")
