"""Build the click features with pandas, DuckDB and Spark, each under a memory cap, at several sizes.

Each run is a fresh process that reads Parquet files and writes the features of every row to Parquet. Its time
includes starting the engine. Its memory is the resident total of all its processes, Java included, read 20
times a second, and it is stopped when that passes the cap. A checksum shows whether the engines agree.

No person is in two of the simulated files. No engine is told so, because a real log is split by time.
"""

import argparse
import math
import multiprocessing
import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

ROWS_PER_FILE, CORES, MB = 250_000, 2, 2**20
SHARE_FOR_DATA = 0.55  # of the cap. Both engines use a good deal besides the limit that they are given.
FEATURES = """
    WITH views AS (
        SELECT view, time, clicked, date_trunc('hour', time) AS clock_hour,
            CASE WHEN device_id <> 0 THEN device_id ELSE -(1000 * device_ip + device_model) END AS consumer
        FROM log
    )
    SELECT view, count(*) OVER past AS count, avg(clicked) OVER past AS share,
        count(*) OVER this_hour AS count_this_hour
    FROM views
    WINDOW past AS (PARTITION BY consumer {earlier}), this_hour AS (PARTITION BY consumer, clock_hour {earlier})
""".format(earlier="ORDER BY time RANGE BETWEEN UNBOUNDED PRECEDING AND INTERVAL 1 SECOND PRECEDING")


# Libraries are imported where they are used, so that no engine is charged for another's.
def with_pandas(files: list[str], out: Path, cap_mb: int) -> None:
    import pandas as pd

    from bdlearn.history import GroupHistory

    log = pd.read_parquet(
        files, columns=["view", "time", "clicked", "device_id", "device_ip", "device_model"]
    )
    fingerprint = -(1000 * log.pop("device_ip") + log.pop("device_model"))
    log["consumer"] = log.pop("device_id").where(lambda device: device != 0, fingerprint)
    log["clock_hour"] = log["time"].dt.floor("h")
    features = GroupHistory("consumer", "time", "clicked", length=1).transform(log)[["count", "share"]]
    features["count_this_hour"] = GroupHistory(["consumer", "clock_hour"], "time").transform(log)["count"]
    features.assign(view=log["view"]).to_parquet(out / "features.parquet")


def with_duckdb(files: list[str], out: Path, cap_mb: int) -> None:
    import duckdb

    limits = {"memory_limit": f"{SHARE_FOR_DATA * cap_mb:.0f}MiB", "temp_directory": str(out / "spill")}
    with duckdb.connect(config={"threads": CORES, "preserve_insertion_order": False, **limits}) as database:
        database.execute("SET enable_progress_bar = false")
        database.read_parquet(files).create_view("log")
        database.sql(FEATURES).write_parquet(str(out / "features.parquet"))


def with_spark(files: list[str], out: Path, cap_mb: int) -> None:
    from bdlearn.spark import start_spark

    settings = {
        "spark.driver.memory": f"{SHARE_FOR_DATA * cap_mb:.0f}m",
        "spark.driver.extraJavaOptions": f'"-Djava.io.tmpdir={out.as_posix()}"',  # where it spills
    }
    with start_spark(cores=CORES, settings=settings) as spark:
        spark.read.parquet(*files).createTempView("log")
        spark.sql(FEATURES).write.parquet(str(out / "parts"))


ENGINES = {"pandas": with_pandas, "duckdb": with_duckdb, "spark": with_spark}


@dataclass
class Run:
    seconds: float = 0
    cpu_seconds: dict[int, float] = field(default_factory=dict)  # by process id
    peak_mb: float = 0
    failure: str = ""
    checksum: tuple[int, ...] = ()


def log_files(folder: Path, rows: int) -> list[str]:
    """The files of a log with this many rows. Those that are already there are kept."""
    from bdlearn.data import simulate_clicks

    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"clicks_{seed:04}.parquet" for seed in range(rows // ROWS_PER_FILE)]
    for seed, file in enumerate(files):
        if not file.exists():
            views = range(seed * ROWS_PER_FILE, (seed + 1) * ROWS_PER_FILE)
            simulate_clicks(ROWS_PER_FILE, seed).assign(view=views).to_parquet(file.with_suffix(".part"))
            file.with_suffix(".part").replace(file)  # so that an interrupted run leaves no half file to reuse
    return [str(file) for file in files]


def checksum(out: Path) -> tuple[int, ...]:
    import duckdb

    with duckdb.connect(config={"threads": CORES}) as database:
        database.execute("SET enable_progress_bar = false")
        features = database.read_parquet([str(file) for file in out.rglob("*.parquet")])
        row = "view, count, round(share * count)::BIGINT, count_this_hour"
        return features.aggregate(f"count(*), sum(hash({row}))").fetchall()[0]


def measure(engine: str, files: list[str], cap_mb: int, patience: float) -> Run:
    run, out = Run(), Path(tempfile.mkdtemp())
    job = multiprocessing.get_context("spawn").Process(target=ENGINES[engine], args=(files, out, cap_mb))
    started = time.perf_counter()
    job.start()
    family, last_mb = [root := psutil.Process(job.pid)], 0.0
    try:
        while job.is_alive() and not run.failure:
            with suppress(psutil.NoSuchProcess):
                family = [root, *root.children(recursive=True)]
                run.cpu_seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                now_mb = sum(member.memory_info().rss for member in family) / MB
                # A process that is just being launched shows its parent's memory too, so a level must last.
                run.peak_mb, last_mb = max(run.peak_mb, min(now_mb, last_mb)), now_mb
            job.join(0.05)
            run.seconds = time.perf_counter() - started
            if run.peak_mb > cap_mb:
                run.failure = "over the memory cap"
            elif run.seconds > patience:
                run.failure = "out of time"
        if job.exitcode and not run.failure:
            run.failure = "stopped by the error above"
        if not run.failure:
            run.checksum = checksum(out)
        return run
    finally:
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        job.join()
        shutil.rmtree(out, ignore_errors=True)


def compare(engines: list[str], files: list[str], cap_mb: int, patience: float) -> bool:
    """Print the results for one size, and return whether the engines that finished agree."""
    rows = len(files) * ROWS_PER_FILE
    runs = {engine: measure(engine, files, cap_mb, patience) for engine in engines}
    finished = [run for run in runs.values() if not run.failure]
    best = min((run.seconds for run in finished), default=math.nan)
    agree = all(run.checksum == finished[0].checksum and run.checksum[0] == rows for run in finished)
    check = "FEATURES DIFFER" if not agree else "same features" if len(finished) > 1 else "not compared"
    for engine, run in runs.items():
        result = run.failure or f"{run.seconds / best:.1f}x the fastest, {check}"
        cost = f"{run.seconds:8.1f} {sum(run.cpu_seconds.values()):8.1f} {run.peak_mb:8.0f}"
        print(f"{rows:11,} {engine:7} {cost}  {result}", flush=True)
    return agree


def millions(text: str) -> int:
    rows = round(float(text) * 1e6)
    if rows < 1 or rows % ROWS_PER_FILE:
        raise argparse.ArgumentTypeError(f"{text} is not a positive multiple of {ROWS_PER_FILE / 1e6}")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    sizes = parser.add_mutually_exclusive_group()
    sizes.add_argument("--millions", nargs="+", type=millions, help="sizes of log (default: 0.25 2 10 60)")
    sizes.add_argument("--quick", action="store_true", help="sizes 0.25 and 1")
    parser.add_argument(
        "--data", type=Path, help="a folder to keep the log in and reuse (1.1 GB at 60 million)"
    )
    parser.add_argument("--cap-mb", type=int, default=2048, help="the memory cap (default: 2048)")
    parser.add_argument("--patience", type=float, default=600, help="seconds before a run is stopped")
    options = parser.parse_args()
    default = [250_000, 1_000_000] if options.quick else [250_000, 2_000_000, 10_000_000, 60_000_000]

    print(f"{'rows':>11} {'engine':7} {'seconds':>8} {'CPU s':>8} {'peak MB':>8}  (cap {options.cap_mb})")
    with tempfile.TemporaryDirectory() as scratch:
        agreed = [
            compare(
                options.engines,
                log_files(options.data or Path(scratch), rows),
                options.cap_mb,
                options.patience,
            )
            for rows in options.millions or default
        ]
    raise SystemExit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
