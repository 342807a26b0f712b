"""`job.py TRIALS THREADS` tunes the `tensors` of tensors.py with MetaSchedule, and leaves kernel.so."""

import os
import runpy
import sys
from typing import Any

import tvm
from tvm.ir.utils import derived_object
from tvm.s_tir import meta_schedule
from tvm.s_tir.meta_schedule.builder import BuilderResult, PyBuilder, local_builder


@derived_object
class InProcessBuilder(PyBuilder):  # type: ignore[misc]
    """The default builder starts new workers for each batch, whose imports can outlast its time limit."""

    def build(self, candidates: list[Any]) -> list[Any]:
        results = []
        for candidate in candidates:
            try:
                module = local_builder.default_build(candidate.mod, candidate.target, None)
                results.append(BuilderResult(local_builder.default_export(module), None))
            except Exception as error:
                results.append(BuilderResult(None, str(error)))
        return results


def main() -> None:
    trials, threads = map(int, sys.argv[1:])
    os.environ["TVM_NUM_THREADS"] = str(threads)
    processor = tvm.target.codegen.llvm_get_system_cpu()
    target = tvm.target.Target({"kind": "llvm", "mcpu": processor, "num-cores": threads})
    function = tvm.te.create_prim_func(runpy.run_path("tensors.py")["tensors"])
    database = meta_schedule.tune_tir(
        function,
        target,
        "tuning",
        trials,
        builder=InProcessBuilder(),
        num_tuning_cores=len(os.sched_getaffinity(0)),
        seed=1,
    )
    schedule = meta_schedule.tir_integration.compile_tir(database, function, target)
    if schedule is None:
        sys.exit(f"none of MetaSchedule's {trials} trials ran")
    tvm.tirx.build(schedule.mod, target).export_library("kernel.so")


if __name__ == "__main__":
    main()
