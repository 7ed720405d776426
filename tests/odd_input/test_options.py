"""Odd values for every numeric option of every function."""

import inspect
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statscope
from tests.odd_input.catalogue import ANALYSES, SIMULATORS
from tests.odd_input.outcomes import (
    EXAMPLES,
    assert_equivalent,
    list_compiled_kernels,
    record_outcome,
)

CALLS = ANALYSES | SIMULATORS
EDGE_CASE_VALUES = [
    0,
    -1,
    1,
    2,
    0.5,
    12.0,
    1e-12,
    1e12,
    np.nan,
    np.inf,
    "2",
    None,
    np.float32(0.5),
    np.int8(100),
]


def list_numeric_options(name):
    """The options that take a number, the stream's included."""
    forms = [
        getattr(statscope, form) for form in (name, f"stream_{name}") if hasattr(statscope, form)
    ]
    typed = [
        parameter.name
        for form in forms
        for parameter in inspect.signature(form).parameters.values()
        if {"int", "float"} & set(inspect.formatannotation(parameter.annotation).split(" | "))
        and (parameter.default is not parameter.empty or parameter.kind == parameter.KEYWORD_ONLY)
    ]
    given = [key for key, value in CALLS[name].options.items() if type(value) in (int, float)]
    return sorted({*typed, *given} - {"workers"})


def with_options(name, **options):
    call = CALLS[name]
    size = (*call.sizes, 0)[0]
    return record_outcome(call, call.build(size), call.get_options(size) | options)


@pytest.mark.parametrize("name", [name for name in CALLS if list_numeric_options(name)])
@settings(max_examples=EXAMPLES)
@given(data=st.data())
def test_odd_options_get_an_answer_or_a_refusal(name, data):
    option, value = data.draw(
        st.tuples(st.sampled_from(list_numeric_options(name)), st.sampled_from(EDGE_CASE_VALUES))
    )
    found = with_options(name, **{option: value})
    if isinstance(value, np.generic):
        assert_equivalent(found, with_options(name, **{option: value.item()}), 1e-5)


@pytest.mark.parametrize("name", CALLS)
def test_no_option_uses_nan_or_text(name):
    for option, value in product(list_numeric_options(name), (np.nan, "2")):
        found = with_options(name, **{option: value})
        if not isinstance(found, ValueError):  # the option belongs to another route
            assert_equivalent(found, with_options(name), label=option)


@pytest.mark.parametrize("name", CALLS)
def test_a_count_may_be_a_float(name):
    options = CALLS[name].get_options((*CALLS[name].sizes, 0)[0])
    counts = {key: float(value) for key, value in options.items() if type(value) is int}
    counts.pop("rng", None)
    expected = with_options(name)
    assert not isinstance(expected, ValueError)
    compiled = list_compiled_kernels()
    assert_equivalent(with_options(name, **counts), expected)
    assert list_compiled_kernels() == compiled


def test_a_small_numpy_integer_does_not_overflow():
    assert_equivalent(*(with_options("sparse_study", noise=noise) for noise in (np.int8(100), 100)))
