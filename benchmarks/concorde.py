"""Runs the user's own Concorde program."""

import gzip
import re
import resource
import subprocess
import tempfile
from pathlib import Path

#: Its default, and without local cuts, which is quicker on most small instances.
SETTINGS = {"default_s": (), "no_local_cuts_s": ("-C", "0")}


def run_concorde(program: Path, file: Path, options: tuple[str, ...], limit: float):
    """The optimum (`None` if `limit` seconds were too few) and the CPU seconds of the process."""
    with tempfile.TemporaryDirectory() as folder:
        data = file.read_bytes()
        Path(folder, "in.tsp").write_bytes(gzip.decompress(data) if file.suffix == ".gz" else data)
        command = [program.resolve(), "-s", "99", "-x", *options, "in.tsp"]
        before = _child_seconds()
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=limit)
        except subprocess.TimeoutExpired:
            return None, limit
    found = re.search(rb"Optimal Solution: ([\d.]+)", done.stdout)
    if found is None:
        raise RuntimeError(f"Concorde gave no answer for {file}: {done.stderr.decode()[-500:]}")
    return float(found[1]), _child_seconds() - before


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
