"""A folder of pictures, and ways to work through it."""

import json
import subprocess
import sys
import time

import psutil
from PIL import Image
from scenes import disc, photo

import unhole

HOLE = disc((48, 64), 9)


class Archive:
    def __init__(self, root):
        self.root, self.source, self.out, self.mask = root, root / "in", root / "out", root / "mask.png"
        self.put("mask.png", HOLE)

    def put(self, name, array):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(array).save(self.root / name)

    def add(self, *names, shape=HOLE.shape):
        for seed, name in enumerate(names):
            self.put(f"in/{name}", photo(shape, seed))

    def fill(self, **options):
        return unhole.process_folder("fill", self.source, self.out, self.mask, **{"method": "telea"} | options)

    def start(self, line, **options):
        command = [sys.executable, "-m", "unhole", *(line.split() if isinstance(line, str) else line)]
        return subprocess.Popen(
            command, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
        )

    def run(self, line, **options):
        """The exit status, and what was said on standard error."""
        with self.start(line, **options) as process:
            errors = process.communicate()[1]
        return process.returncode, errors

    def results(self):
        """Every file below the output folder but the job's own two."""
        files = (path for path in self.out.rglob("*") if path.is_file() and path.suffix not in (".json", ".jsonl"))
        return {path.relative_to(self.out).as_posix(): path.read_bytes() for path in files}

    def report(self):
        lines = map(json.loads, (self.out / "unhole-report.jsonl").read_text().splitlines())
        return {line["file"]: line for line in lines}

    def alone(self, name, mask=None, **options):
        """The file that the call for one picture writes."""
        result = self.root / f"alone-{name.replace('/', '-')}"
        unhole.inpaint_file(
            self.source / name, mask or self.mask, result, overwrite=True, **{"method": "telea"} | options
        )
        return result.read_bytes()

    def wait_for(self, count, process):
        """Until so many results stand; then the process's descendants."""
        while len(list(self.out.glob("*.png"))) < count:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        return psutil.Process(process.pid).children(recursive=True)
