"""Sums of squared differences between runs of bytes, as vector instructions: Numba would not vectorise so short a loop.

Numba's cache does not notice a change to this file. After one, delete the `__pycache__` beside it.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

RUN = 8  # pixels, of four bytes each
_NARROW, _WIDE = (ir.VectorType(ir.IntType(bits), 4 * RUN) for bits in (8, 32))


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def run(array: int, start: int) -> Any:
        data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[start]]), _NARROW.as_pointer())
        return builder.zext(builder.load(pointer, align=1), _WIDE)

    difference = builder.sub(run(0, 1), run(0, 2))
    weighted = builder.mul(difference, run(3, 4)) if len(arguments) > 3 else difference
    name = f"llvm.vector.reduce.add.v{4 * RUN}i32"
    total = builder.module.globals.get(name) or ir.Function(
        builder.module, ir.FunctionType(ir.IntType(32), [_WIDE]), name
    )
    return builder.call(total, [builder.mul(weighted, difference)])


def _plain(_: Any, flat: Any, first: Any, second: Any) -> Any:
    """Between the runs of `flat` that start at `first` and `second`."""
    return types.int32(flat, types.int64, types.int64), _generate


def _weighted(_: Any, flat: Any, first: Any, second: Any, weights: Any, start: Any) -> Any:
    """The same, with each square times a byte of the run of `weights` at `start`."""
    return types.int32(flat, types.int64, types.int64, weights, types.int64), _generate


run_distance: Any = intrinsic(_plain)
weighted_run_distance: Any = intrinsic(_weighted)
