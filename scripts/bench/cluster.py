#!/usr/bin/env python3
"""The cluster's figures: cluster.py workers|network|large [SOUNDER]

workers  times train on one and two threads, and on one and two worker processes.
network  compares bench's predictions with train across network namespaces. It needs root and ip.
large    trains on 500,000 profiles, and reports peak memory. It needs 7 GB of disk.
"""
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REPEATS = int(os.environ.get("REPEATS", 3))


def build(package):
    program = os.path.abspath(Path(package).name)
    subprocess.run(["go", "build", "-o", program, package], cwd=ROOT, check=True)
    return program


def start(*args, inside=None):
    prefix = ["ip", "netns", "exec", inside] if inside else []
    return subprocess.Popen([*prefix, *map(str, args)], stdout=subprocess.PIPE, stderr=tempfile.TemporaryFile(), text=True)


def result(process):
    output = process.communicate()[0]
    if process.returncode:
        sys.exit(f"failed: {' '.join(process.args)}")
    return json.loads(output)


def sounder(*args, inside=None):
    return start(SOUNDER, *args, "--json", inside=inside)


def new_run():
    return tempfile.mkdtemp(dir=".")


def profiles(rows):
    """Writes 250 simulated profiles over and over, which costs training the same as distinct ones."""
    path, distinct = f"{rows}.npz", 250
    if os.path.exists(path):
        return path
    result(sounder("simulate", "--rows", distinct, "--out", "few.npz"))
    with zipfile.ZipFile("few.npz") as few, zipfile.ZipFile(path, "w") as many:
        for name, columns in ("x.npy", 28), ("y.npy", 1500):
            header = str({"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}).ljust(117) + "\n"
            values = few.read(name)[-4 * distinct * columns:]
            with many.open(name, "w", force_zip64=True) as array:
                array.write(b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode())
                for _ in range(rows // distinct):
                    array.write(values)
    return path


def workers():
    places = {"1 thread": "--threads 1", "2 threads": "--threads 2",
              "1 worker": "--workers 1 --threads 1", "2 workers": "--workers 2 --threads 1"}
    print("| method | timed |", " | ".join(places), "| 2 workers over 1 | cost of gRPC, 1 | cost of gRPC, 2 |")

    def show(method, what, unit, repeats):
        times = t1, t2, w1, w2 = [statistics.median(column) for column in zip(*repeats)]
        print(f"| {method} | {what} |", " | ".join(f"{t:.3g} {unit}" for t in times), f"| {w1 / w2:.2f} | {w1 / t1 - 1:+.0%} | {w2 / t2 - 1:+.0%} |", flush=True)

    for method, rows, scale, rounds in ("guided", 5000, 16, 200), ("guided", 20_000, 64, 80), ("classic", 5000, 8, 48):
        options, models, fits, steady = [profiles(rows), "--method", method, "--scale", scale], set(), [], []
        for _ in range(REPEATS):
            fits.append([])
            for flags in places.values():
                run = new_run()
                fits[-1].append(result(sounder("train", *options, "--rounds", rounds, *flags.split(), "--out", run))["seconds"])
                models.add(Path(run, "model.json").read_bytes())
            report = result(sounder("bench", *options, "--kernel=", "--threads", "1,2", "--workers", "1,2", "--time", "1s"))
            steady.append([1e3 * m["round_seconds"] for m in report["measurements"]])
        if len(models) != 1:
            sys.exit("the models differ")
        show(f"{method}, scale {scale}", "a round", "ms", steady)
        show(f"{method}, scale {scale}", f"{rounds} rounds, and moving the data", "s", fits)


@contextlib.contextmanager
def link(delayline, gbits, rtt_ms):
    def ip(line):
        subprocess.run(["ip", *line.split()], check=True)

    near, far = f"sounder-near{os.getpid()}", f"sounder-far{os.getpid()}"
    with contextlib.ExitStack() as undo:
        for name in near, far:
            ip(f"netns add {name}")
            undo.callback(ip, f"netns delete {name}")
        line = undo.enter_context(start(delayline, "-delay", f"{rtt_ms / 2}ms", "-gbits", gbits, inside=near))
        undo.callback(line.kill)
        line.stdout.readline()
        ip(f"-n {near} link set far netns {far}")
        for name, device, address in (near, "near", "10.0.0.1/24"), (far, "far", "10.0.0.2/24"):
            ip(f"-n {name} address add {address} dev {device}")
            # Large packets keep the delay line from taking a core of its own.
            ip(f"-n {name} link set {device} mtu 32000 up")
        yield near, far


def network():
    delayline, data = build("./scripts/bench/delayline"), profiles(5000)
    print("| method | scale | workers | Gbit/s | round trip | predicted round | measured | error |")
    for method, scale, count, gbits, rtt_ms in [
            ("guided", 1, 1, 1, 2), ("guided", 1, 2, 1, 10), ("guided", 16, 1, 10, 2), ("guided", 16, 2, 1, 20),
            ("guided", 16, 2, 0.1, 2), ("guided", 4, 4, 0.2, 10), ("classic", 2, 1, 1, 10), ("classic", 2, 2, 0.1, 20)]:
        options = ["--method", method, "--scale", scale]
        report = result(sounder("bench", data, *options, "--kernel=", "--threads", 1, "--workers", 1, "--time", "400ms",
                                "--predict", count, "--link", gbits, "--rtt", f"{rtt_ms}ms"))
        predicted = report["predictions"][0]["predictions"][0]["round_seconds"]
        with link(delayline, gbits, rtt_ms) as (near, far):
            run = new_run()
            processes = [sounder("train", data, *options, "--time", "1h", "--listen", "10.0.0.1:0", "--min-workers", count, "--out", run, inside=near)]
            processes += [sounder("worker", "--join", run, "--threads", 1, inside=far) for _ in range(count)]
            try:
                while status(run).get("round", 0) < 20:
                    if processes[0].poll() is not None:
                        result(processes[0])
                    time.sleep(0.1)
                measured = result(sounder("bench", "--live", run, "--time", "1500ms"))["measurements"][0]["round_seconds"]
            finally:
                for process in processes:
                    process.kill()
                    process.wait()
        print(f"| {method} | {scale} | {count} | {gbits} | {rtt_ms} ms | {1e3 * predicted:.1f} ms | {1e3 * measured:.1f} ms | {predicted / measured - 1:+.0%} |", flush=True)


def status(run):
    path = Path(run, "status.json")
    return json.loads(path.read_text()) if path.exists() else {}


def large():
    data, run, count = profiles(500_000), new_run(), 4
    began = time.monotonic()
    processes = {"coordinator": sounder("train", data, "--scale", 8, "--rounds", 200, "--listen", "127.0.0.1:0", "--min-workers", count, "--out", run)}
    processes |= {f"worker {i + 1}": sounder("worker", "--join", run, "--threads", 1) for i in range(count)}
    for name, process in processes.items():
        output = process.stdout.read()
        _, failed, usage = os.wait4(process.pid, 0)
        if failed:
            sys.exit(f"the {name} failed")
        print(f"{name}: peak {usage.ru_maxrss * 1024 / 1e6:.0f} MB")
        if name == "coordinator":
            summary = json.loads(output)
    print(f"data {os.path.getsize(data) / 1e6:.0f} MB, sent {status(run)['cluster']['totals']['data_bytes'] / 1e6:.0f} MB;",
          f"{summary['rounds']} rounds in {summary['seconds']:.1f} s, {time.monotonic() - began:.1f} s in all; RMS {summary['train']['rms']:.2f} dB")


if __name__ == "__main__":
    parts = {"workers": workers, "network": network, "large": large}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    given = [os.path.abspath(path) for path in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        SOUNDER = given[0] if given else build("./cmd/sounder")
        parts[sys.argv[1]]()
