"""`wakeline batch` on a real scheduler, with one worker and with two: `python -m benchmarks.cluster`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from distributed import Client

from benchmarks.data import data_folder
from benchmarks.table import print_table

_COPIES = 4


@contextmanager
def scheduler_and_workers(folder: Path, count: int) -> Iterator[tuple[Client, list[subprocess.Popen[bytes]]]]:
    """On loopback, as a user would start them. Nothing restarts a worker."""
    shared = ["--host=127.0.0.1", f"--scheduler-file={folder / 'scheduler.json'}"]
    shared += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    commands = [["scheduler", "--port=0"], *[["worker", "--nthreads=1", "--no-nanny"]] * count]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *each, *shared], cwd=folder, stderr=subprocess.DEVNULL
        )
        for each in commands
    ]
    try:
        with Client(
            scheduler_file=str(folder / "scheduler.json"), timeout=60, set_as_default=False
        ) as client:
            client.wait_for_workers(count, timeout=60)
            yield client, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (archive := Path(scratch) / "archive").mkdir()
        for clip in [each.parent for each in data_folder("satellite").glob("*/tracks")]:
            for copy in range(_COPIES):
                (archive / f"{clip.name}-{copy}").symlink_to(clip.absolute())
        seconds, results = [], []
        for count in (1, 2):
            (folder := Path(scratch) / str(count)).mkdir()
            with scheduler_and_workers(folder, count) as (client, processes):
                for worker, core in zip(processes[1:], psutil.Process().cpu_affinity(), strict=False):
                    for thread in psutil.Process(worker.pid).threads():
                        psutil.Process(thread.id).cpu_affinity([core])
                command = [
                    "batch",
                    str(archive),
                    "--out",
                    str(folder),
                    "--scheduler",
                    client.scheduler.address,
                ]
                began = time.perf_counter()
                subprocess.run([sys.executable, "-m", "wakeline", *command], check=True)
                seconds.append(time.perf_counter() - began)
            results.append({path.name: path.read_bytes() for path in folder.glob("*.csv")})
    row = [str(len(results[0])), *(f"{each:.1f} s" for each in seconds), f"{seconds[0] / seconds[1]:.2f}×"]
    print_table(
        ["Clips", "One worker on one core", "Two, a core each", "Faster by", "The same files"],
        [[*row, "yes" if results[0] == results[1] else "no"]],
    )


if __name__ == "__main__":
    main()
