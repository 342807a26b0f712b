"""The C code around Halide's pipelines: which is called when, and on what part of which array."""

from collections.abc import Callable, Sequence
from typing import Any

import halide as hl
import numpy as np
from numpy.typing import NDArray

View = NDArray[Any]  # an argument or a spare array, or a slice of one; its cells are never touched


def halide_type(view: View) -> Any:
    return {"f": hl.Float, "i": hl.Int, "u": hl.UInt}[view.dtype.kind](8 * view.itemsize)


def dimensions(view: View) -> tuple[tuple[int, int], ...]:
    """Extents and strides in Halide's order, which has the last axis first."""
    return tuple(
        zip(view.shape[::-1], (stride // view.itemsize for stride in view.strides[::-1]), strict=True)
    )


def fix_layout(image: Any, view: View) -> None:
    for dim, (extent, stride) in enumerate(dimensions(view)):
        image.dim(dim).set_bounds(0, extent).set_stride(stride).set_estimate(0, extent)


class Host:
    def __init__(self, compile_pipeline: Callable[[Any, list[Any], str], None]) -> None:
        self.compile_pipeline = compile_pipeline
        self.arrays: dict[str, View] = {}  # by their addresses, in C
        self.pipelines: dict[object, str] = {}
        self.declarations = ["#include <stdlib.h>", "#include <HalideRuntime.h>"]
        self.statements: list[str] = []

    def spare(self, like: View) -> View:
        name = f"spare{len(self.arrays)}"
        self.declarations.append(f"static void *{name};")
        self.statements.append(f"if (!{name}) {name} = aligned_alloc(64, {like.nbytes + -like.nbytes % 64});")
        self.arrays[name] = np.empty_like(like)
        return self.arrays[name]

    def buffer(self, view: View) -> str:
        base, array = next(it for it in self.arrays.items() if np.may_share_memory(it[1], view))
        shape = ", ".join(f"{{0, {extent}, {stride}}}" for extent, stride in dimensions(view))
        code = {"f": "float", "i": "int", "u": "uint"}[view.dtype.kind]
        return (
            f"&(halide_buffer_t){{.host = (uint8_t *){base} + {view.ctypes.data - array.ctypes.data}, "
            f".type = {{halide_type_{code}, {8 * view.itemsize}, 1}}, .dimensions = {view.ndim}, "
            f".dim = (halide_dimension_t[]){{{shape or '{0}'}}}}}"
        )

    def compile(self, images: list[Any], funcs: list[Any], views: Sequence[View]) -> str:
        name = f"pipeline{len(self.pipelines)}"
        for image, view in zip(images + [func.output_buffer() for func in funcs], views, strict=True):
            fix_layout(image, view)
        for func, view in zip(funcs, views[len(images) :], strict=True):
            func.set_estimates([(0, extent) for extent in view.shape[::-1]])
        self.compile_pipeline(hl.Pipeline(funcs), images, name)
        self.declarations.append(f"int {name}({', '.join(['halide_buffer_t *'] * len(views))});")
        return name

    def call(self, pipeline: str, views: Sequence[View]) -> None:
        self.statements.append(f"if ({pipeline}({', '.join(map(self.buffer, views))})) return 1;")

    def run(self, define: Callable[..., Any], inputs: Sequence[View], outputs: Sequence[View]) -> None:
        """Calls the pipeline that `define` makes of its inputs. It is compiled once for each layout."""
        views = [*inputs, *outputs]
        key = (define, tuple(map(dimensions, views)))
        if key not in self.pipelines:
            images = [hl.ImageParam(halide_type(view), view.ndim) for view in inputs]
            funcs = define(*images)
            self.pipelines[key] = self.compile(images, funcs if isinstance(funcs, list) else [funcs], views)
        self.call(self.pipelines[key], views)

    def source(self) -> str:
        return "\n".join(
            [*self.declarations, "int run(void **arguments) {", *self.statements, "return 0;\n}\n"]
        )
