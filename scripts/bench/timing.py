"""What the benchmark scripts share: builds, and the timing of processes and calls."""
import os
import pathlib
import re
import statistics
import subprocess
import time

ROOT = pathlib.Path(__file__).resolve().parents[2]


def build(folder, package):
    """Returns the paths of the command and of a package's test binary."""
    command, tests = folder / "sounder", folder / "package.test"
    subprocess.run(["go", "build", "-o", command, "./cmd/sounder"], cwd=ROOT, check=True)
    subprocess.run(["go", "test", "-c", "-o", tests, package], cwd=ROOT, check=True)
    return command, tests


def go_seconds(tests, benchmark, length, **environment):
    """Runs a Go benchmark, and returns the seconds that one call took in each of its cases."""
    out = subprocess.run([tests, "-test.run=none", f"-test.bench={benchmark}", f"-test.benchtime={length}"],
                         env=os.environ | environment, check=True, capture_output=True, text=True).stdout
    return [float(ns) / 1e9 for ns in re.findall(r"([\d.]+) ns/op", out)]


def seconds(call, times=1):
    start = time.perf_counter()
    for _ in range(times):
        call()
    return (time.perf_counter() - start) / times


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


def seconds_and_peak(*command):
    """Returns a process's seconds and peak megabytes. GNU time keeps Python's own memory out of them."""
    last = subprocess.run(["time", "-f", "%e %M", *command], check=True, capture_output=True, text=True).stderr.splitlines()[-1]
    elapsed, kilobytes = map(float, last.split())
    return elapsed, kilobytes / 1000


def medians(*measures, rounds=3):
    """Takes the measures in turn, so that a slow minute falls on all of them."""
    return [statistics.median(column) for column in zip(*[[measure() for measure in measures] for _ in range(rounds)])]
