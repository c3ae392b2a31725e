"""Instructions that Numba does not reach by itself."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 24  # how many items ahead a loop prefetches, which gives memory time to answer


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """A pointer to the item at a flat index of an array, whose Numba type is `kind`."""
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, in_every_cache, of_data = word(0), word(3), word(1)
        builder.call(function, [address, for_reading, in_every_cache, of_data])

    return types.void(array, types.int64), generate


def _vector_adder(lanes: int) -> Callable[[Any, int, Any, int], None]:
    def add(_typing: Any, sums: Any, at: Any, terms: Any, start: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
            vector = ir.VectorType(context.get_data_type(sums.dtype), lanes).as_pointer()
            sums_value, at_value, terms_value, start_value = arguments
            target = builder.bitcast(_address(context, builder, sums, sums_value, at_value), vector)
            source = _address(context, builder, terms, terms_value, start_value)
            source = builder.bitcast(source, vector)
            plus = builder.fadd if isinstance(sums.dtype, types.Float) else builder.add
            total = plus(builder.load(target, align=4), builder.load(source, align=4))
            builder.store(total, target, align=4)

        return types.void(sums, types.int64, terms, types.int64), generate

    return cast(Callable[[Any, int, Any, int], None], intrinsic(add))


def _lowest_bit(_typing: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


# `prefetch(array, i)` asks for the item at flat index `i`, and never fails.
prefetch = cast(Callable[[Any, int], None], intrinsic(_prefetch))
# `add_two(sums, i, terms, j)` adds two terms from flat index `j` to two sums from `i`, at once.
add_two = _vector_adder(2)
add_four = _vector_adder(4)
add_eight = _vector_adder(8)
# `lowest_bit(word)` is the position of the lowest bit that is set.
lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))
