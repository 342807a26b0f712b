"""Reads job.json and any emitted.py in the current folder, and leaves kernel.so there."""

import importlib
import json
import runpy
import subprocess
from pathlib import Path
from typing import Any

import halide as hl
import numpy as np

from .host import Host


def main() -> None:
    job = json.loads(Path("job.json").read_text())
    home = Path(hl.__file__).parent
    hl.load_plugin(str(next(home.glob(f"lib*/libautoschedule_{job['scheduler'].lower()}.so"))))
    features = "host-no_asserts-no_bounds_query-no_runtime" + ("" if job["relaxed"] else "-strict_float")
    target = hl.Target(features)

    def compile_pipeline(pipeline: Any, images: list[Any], name: str) -> None:
        scheduler = hl.AutoschedulerParams(job["scheduler"], {"parallelism": str(job["threads"])})
        Path(f"{name}.schedule").write_text(pipeline.apply_autoscheduler(target, scheduler).schedule_source)
        pipeline.compile_to_object(f"{name}.o", images, name, target)

    host = Host(compile_pipeline)
    arrays = [np.empty(shape, dtype) for _, _, dtype, shape in job["arguments"] * 2]
    host.arrays = {f"arguments[{position}]": array for position, array in enumerate(arrays)}
    count = len(job["arguments"])
    if Path("emitted.py").exists():
        images, funcs = runpy.run_path("emitted.py")["build"]()
        views = [arrays[count + position] for position in images] + [arrays[position] for position in funcs]
        host.call(host.compile(list(images.values()), list(funcs.values()), views), views)
    else:
        written = getattr(importlib.import_module(f".{job['module']}", __package__), job["kernel"])
        before = [arrays[count + i] for i, (_, role, _, _) in enumerate(job["arguments"]) if role == "inout"]
        written(host, job["sizes"], *arrays[:count], *before)

    Path("host.c").write_text(host.source())
    objects = [*Path().glob("*.o"), Path("..", "..", job["runtime"])]
    flags = ["-O1", "-shared", "-fPIC", f"-I{home / 'include'}", "-lm", "-lpthread"]
    subprocess.run(["gcc", "host.c", *objects, "-o", "kernel.so", *flags], check=True)


main()
