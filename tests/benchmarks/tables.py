"""Loading a large table beside plain `pandas.read_csv`: time and peak memory. Also the command
line, saving and screening.

    python tests/benchmarks/tables.py [ROWS]

Each load runs in a fresh process, and the best of seven counts. Peak memory is the growth
of the process after its imports; "the table" is 8 bytes a cell. Needs Linux or macOS.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import DAGSCOPE, times

from dagscope.data import storage
from dagscope.data.reading import read_table
from dagscope.data.screening import screen
from dagscope.data.summaries import summarise

COLUMNS = 50
READERS = {"pandas": pd.read_csv, "dagscope": read_table}


def measurements(rows, rng, columns=COLUMNS):
    return pd.DataFrame(rng.normal(50, 10, (rows, columns)).round(4)).add_prefix("x")


def survey(rows, rng, columns=COLUMNS):
    """Ten columns of text, twenty of codes and twenty of measurements, with 5% missing."""
    frame = measurements(rows, rng, columns)
    for name in frame.columns[:10]:
        frame[name] = rng.choice(["never", "sometimes", "often", "all the time"], rows)
    for name in frame.columns[10:30]:
        frame[name] = pd.array(rng.integers(1, 6, rows))
    return frame.mask(rng.random(frame.shape) < 0.05)


def write(path, make, rows, **style):
    """Repeat a block of rows: writing a million distinct ones takes longer than all the rest."""
    block = make(min(rows, 50_000), np.random.default_rng(0))
    header, body = block.to_csv(index=False, **style).split("\n", 1)
    with path.open("w") as stream:
        stream.write(header + "\n")
        stream.writelines([body] * (rows // len(block)))


def peak_bytes():
    if (status := Path("/proc/self/status")).exists():  # ru_maxrss counts the parent's peak too.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(reader, path, style):
    before, start, cpu = peak_bytes(), time.perf_counter(), time.process_time()
    READERS[reader](path, **(json.loads(style) if reader == "pandas" else {}))
    print(time.perf_counter() - start, time.process_time() - cpu, peak_bytes() - before)


def in_fresh_process(reader, path, style):
    command = [sys.executable, __file__, "--measure", reader, path, json.dumps(style)]
    return [float(word) for word in subprocess.check_output(command).split()]


def best_time(job, repeats=1):
    return min(times(job, runs=repeats, clock=time.perf_counter))


def main(rows):
    print(f"| {rows:,} x {COLUMNS} | pandas, s | DAGscope, s | ratio | CPU ratio | peak / table |")
    print("|---|---|---|---|---|---|")
    files = {
        "measurements": (measurements, {}),
        "semicolons, decimal commas": (measurements, {"sep": ";", "decimal": ","}),
        "text, codes and gaps": (survey, {}),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (make, style) in files.items():
            write(path, make, rows, **style)
            runs = [[in_fresh_process(r, path, style) for _ in range(7)] for r in READERS]
            theirs, ours = np.min(runs, axis=1)
            print(
                f"| {name} | {theirs[0]:.2f} | {ours[0]:.2f} | {ours[0] / theirs[0]:.2f} "
                f"| {ours[1] / theirs[1]:.2f} | {ours[2] / (rows * COLUMNS * 8):.1f} |",
                flush=True,
            )
        dataset = read_table(path)
        plain = [sys.executable, "-c", f"import pandas; pandas.read_csv({str(path)!r})"]
        ours = [DAGSCOPE, "table", path]
        print("\n| the last file, from a shell | s |\n|---|---|")
        for name, command in (("import pandas, read_csv", plain), ("dagscope table", ours)):
            run = partial(subprocess.run, command, check=True, capture_output=True)
            print(f"| {name} | {best_time(run):.2f} |", flush=True)

    rng = np.random.default_rng(1)
    stored = storage.dump(dataset)
    small, wide = measurements(2000, rng), pd.DataFrame(rng.normal(size=(2000, 1000)))
    print("\n| job | ms |\n|---|---|")
    for name, job, repeats in (
        ("store the last table", lambda: storage.dump(dataset), 1),
        ("restore it", lambda: storage.load(stored), 1),
        ("summarise its columns", lambda: summarise(dataset), 1),
        ("screen it", lambda: screen(dataset), 1),
        ("screen 2,000 x 50", lambda: screen(small), 20),
        ("screen 2,000 x 1,000", lambda: screen(wide), 3),
    ):
        print(f"| {name} | {1000 * best_time(job, repeats):,.1f} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    elif sys.argv[1:2] == ["--write"]:  # For tables_window.py.
        rows, columns = [*map(int, sys.argv[3:]), *(1_000_000, COLUMNS)[len(sys.argv) - 3 :]]
        write(Path(sys.argv[2]), lambda rows, rng: survey(rows, rng, columns), rows)
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
