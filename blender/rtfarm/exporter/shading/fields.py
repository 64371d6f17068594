"""Numbers and colours that may vary over a surface, with arithmetic that folds whatever is constant.

A field stays in the form factor * term for as long as it can, because that is what rtfarm's materials hold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..basics import Array
from .graph import Input


@dataclass(frozen=True, eq=False)
class Formula:
    name: str
    function: Callable[..., Any]
    operands: "tuple[Field, ...]"


@dataclass(frozen=True, eq=False)
class Field:
    factor: Array  # one number or three
    term: "Input | Formula | None" = None

    def is_always(self, value: float) -> bool:
        return self.term is None and bool(np.allclose(self.factor, value, atol=1e-7))

    def __mul__(self, other: "Field | float") -> "Field":
        other = as_field(other)
        if self.is_always(0) or other.is_always(0):
            return ZERO
        if self.term and other.term:
            return apply("product", np.multiply, self, other)
        return Field(self.factor * other.factor, self.term or other.term)

    def __add__(self, other: "Field | float") -> "Field":
        other = as_field(other)
        if self.is_always(0) or other.is_always(0):
            return other if self.is_always(0) else self
        return apply("sum", np.add, self, other)

    def __truediv__(self, other: "Field") -> "Field":
        """Dividing by 0 gives 0."""
        return self * apply("inverse", lambda x: (x > 1e-9) / np.maximum(x, 1e-9), other)

    def rest(self) -> "Field":
        """What it leaves of 1."""
        return apply("rest", lambda x: np.clip(1 - x, 0, 1), self)

    def largest(self) -> "Field":
        return apply("largest", lambda x: x.max(axis=-1, keepdims=True), self)

    def leaves(self) -> "list[Input]":
        if isinstance(self.term, Formula):
            return list(dict.fromkeys(leaf for operand in self.term.operands for leaf in operand.leaves()))
        return [self.term] if self.term else []

    def recipe(self) -> object:
        """With the fingerprint of its leaves, this decides its values."""
        leaves = self.leaves()

        def spell(field: Field) -> object:
            term = field.term
            if isinstance(term, Formula):
                return field.factor.tolist(), term.name, [spell(operand) for operand in term.operands]
            return field.factor.tolist(), term and leaves.index(term)
        return spell(self)

    def evaluate(self, values_of: Callable[[Input], Array]) -> Array:
        result: Array = self.factor.astype(np.float32)
        if isinstance(self.term, Formula):
            result = result * self.term.function(*(operand.evaluate(values_of) for operand in self.term.operands))
        elif self.term:
            result = result * values_of(self.term)
        return result


def as_field(value: "Field | float") -> Field:
    return value if isinstance(value, Field) else Field(np.array([float(value)]))


def apply(name: str, function: Callable[..., Any], *operands: Field) -> Field:
    """The name stands for the function in the cache's keys."""
    if any(operand.term for operand in operands):
        return Field(np.ones(1), Formula(name, function, operands))
    return Field(function(*(operand.factor for operand in operands)))


def total(fields: "list[Field]") -> Field:
    return sum(fields, ZERO)


def mix(share: Field, first: Field, second: Field) -> Field:
    return first * share.rest() + second * share


def mean(values: "list[Field]", weights: "list[Field]") -> Field:
    """Weighted. Values that agree are kept as they are, so that they need no texture."""
    pairs = [(value, weight) for value, weight in zip(values, weights) if not weight.is_always(0)]
    first = pairs[0][0] if pairs else values[0]
    if all(value.term == first.term and np.array_equal(value.factor, first.factor) for value, _ in pairs):
        return first
    return total([value * weight for value, weight in pairs]) / total([weight for _, weight in pairs])


ZERO, ONE = as_field(0), as_field(1)
