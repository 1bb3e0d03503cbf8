"""Start a Spark session that prints nothing and, unless it joins a cluster, cannot be reached from outside."""

import os
import shutil
import socket
import sys
import tempfile
import warnings
from collections.abc import Mapping
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from joblibspark import register_spark
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from bdlearn.support.errors import BdlearnError

DEFAULTS = {
    "spark.app.name": "bdlearn",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",  # so that an hour is the same hour as in pandas
}
LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
# No setting avoids these, and each is about a feature that the course does not use.
NOISE = [
    "Spark .* support stage-level scheduling",
    "Spark session is not provided. Tags will not be inherited",
    "PySpark does not yet fully support pandas",  # results come back through Arrow instead
]
GET_JAVA = "Spark needs Java 17 or 21. Install one (https://adoptium.net has both), then restart JupyterLab."


def start_spark(
    cluster: str | None = None, *, cores: int = 2, settings: Mapping[str, str] | None = None
) -> SparkSession:
    """A new session, in place of any that is running. It also gives joblib a backend called "spark".

    `cluster` is the address of a standalone master, such as "spark://head-node:7077". Without one, Spark runs
    embedded, on `cores` of this machine. `settings` are Spark's own. Those of Java, such as
    "spark.driver.memory", are read only by the first call in a process.
    """
    _require_java()
    on_this_machine = cluster is None or _master_is_on_loopback(cluster)
    for message in NOISE:
        warnings.filterwarnings("ignore", message)
    chosen = dict(settings or {})
    # Python keeps one Java process for its whole life. Launching it here is the only way to silence it.
    gateway = SparkContext._gateway or _launch_java(chosen)
    if running := SparkSession.getActiveSession():
        running.stop()

    conf = SparkConf().setMaster(cluster or f"local[{cores}]")
    conf.setAll(list((DEFAULTS | (LOOPBACK if on_this_machine else {}) | chosen).items()))
    context = SparkContext(conf=conf, gateway=gateway)
    if on_this_machine:
        context.pythonExec = sys.executable  # the `python3` on the PATH may lack the course's libraries

    register_spark()
    return SparkSession(context)


def _require_java() -> None:
    home = os.environ.get("JAVA_HOME")  # when it is set, Spark looks nowhere else
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        cause = f"JAVA_HOME is {home}, which has no bin/java." if home else "Java was not found."
        raise BdlearnError(f"{cause} {GET_JAVA}")


def _master_is_on_loopback(cluster: str) -> bool:
    """Knock first, since Spark tries a wrong address for a minute and then blames something else."""
    try:
        address = urlsplit(cluster)
        if address.scheme != "spark" or not address.hostname or not address.port:
            raise ValueError
        with socket.create_connection((address.hostname, address.port), timeout=5) as connection:
            return ip_address(connection.getpeername()[0]).is_loopback
    except ValueError:
        raise BdlearnError(
            f"A cluster's address looks like 'spark://head-node:7077', not {cluster!r}."
        ) from None
    except OSError as error:
        raise BdlearnError(f"No Spark master answers at {cluster} ({error}). Is it running?") from None


def _launch_java(settings: Mapping[str, str]) -> Any:
    conf = SparkConf().setAll(list(settings.items()))
    with tempfile.TemporaryFile() as log:
        try:
            return launch_gateway(conf, popen_kwargs={"stdout": log, "stderr": log})
        except PySparkRuntimeError:
            log.seek(0)
            said = log.read(2000).decode(errors="replace").strip()
            raise BdlearnError(f"Java did not start. {GET_JAVA} It said:\n\n{said}") from None
