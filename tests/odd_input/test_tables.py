"""Every function that takes data gives a right answer or a clear refusal, however odd they are."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statscope
from statscope import estimators
from tests.odd_input.catalogue import (
    ANALYSES,
    CATALOGUE,
    CHOICES,
    ESTIMATORS,
)
from tests.odd_input.oddities import (
    FORMS,
    ROUNDINGS,
    ROWS,
    VALUES,
    convert_storage,
    is_data,
    map_tables,
    modify_values,
)
from tests.odd_input.outcomes import (
    EXAMPLES,
    assert_equivalent,
    list_compiled_kernels,
    record_outcome,
)

CALLS = ANALYSES | ESTIMATORS


def compute_baseline(name):
    call = CALLS[name]
    return call, call.build(call.sizes[0])


def parameters(name):
    return list(inspect.signature(CALLS[name].function).parameters)


def test_the_catalogue_has_every_public_function():
    public = {
        name.removeprefix("stream_")
        for name, value in inspect.getmembers(statscope)
        if inspect.isfunction(value) and value.__module__.startswith("statscope.")
    }
    public |= {name for name, value in vars(estimators).items() if inspect.isclass(value)}
    assert public == CATALOGUE.keys()


@pytest.mark.parametrize("name", CALLS)
def test_type_and_layout_change_nothing_and_compile_nothing(name):
    call, arguments = compute_baseline(name)
    expected = record_outcome(call, arguments, call.options)
    assert not isinstance(expected, ValueError)
    for form in FORMS:
        rounded = map_tables(ROUNDINGS[form], arguments) if form in ROUNDINGS else arguments
        clean = record_outcome(call, rounded, call.options) if form in ROUNDINGS else expected
        compiled = list_compiled_kernels()
        assert_equivalent(
            record_outcome(call, convert_storage(form, rounded), call.options), clean, label=form
        )
        assert list_compiled_kernels() == compiled, form


@pytest.mark.parametrize("name", [name for name, call in CALLS.items() if call.unit_free])
def test_origin_and_unit_change_nothing(name):
    call, arguments = compute_baseline(name)
    expected, random = record_outcome(call, arguments, call.options), np.random.default_rng(0)
    for position in call.unit_free:
        for change in ("offset", "huge", "minute", "mixed units"):
            moved = list(arguments)
            moved[position] = modify_values(moved[position], VALUES[change], random)
            assert_equivalent(
                record_outcome(call, tuple(moved), call.options), expected, 1e-4, change
            )


@pytest.mark.parametrize("name", CALLS)
@settings(max_examples=EXAMPLES)
@given(data=st.data())
def test_odd_tables_get_an_answer_or_a_refusal(name, data):
    call, arguments = compute_baseline(name)
    random = np.random.default_rng(data.draw(st.integers(0, 999), label="seed"))
    rows = ROWS[data.draw(st.sampled_from(["all", *ROWS]), label="rows")](len(arguments[0]), random)
    modified = list(map_tables(lambda part: part.iloc[rows].reset_index(drop=True), arguments))
    if modified[0].ndim == 2:
        modified[0] = modified[0].iloc[
            :, : data.draw(st.sampled_from([None] * 9 + [2, 1, 0]), label="columns")
        ]
    changeable = (
        modified[:1] if "Classifier" in name else modified
    )  # scikit-learn checks the labels
    positions = st.sampled_from([k for k, part in enumerate(changeable) if is_data(part)])
    changes = st.lists(st.tuples(positions, st.sampled_from(list(VALUES))), max_size=2)
    for position, change in data.draw(changes, label="changes"):
        modified[position] = modify_values(modified[position], VALUES[change], random)
    choices = {key: st.sampled_from(values) for key, values in CHOICES.get(name, {}).items()}
    options = call.options | data.draw(st.fixed_dictionaries({}, optional=choices), label="options")
    form = data.draw(st.sampled_from(list(FORMS)), label="form")
    expected = record_outcome(call, tuple(modified), options)
    assert_equivalent(
        record_outcome(call, convert_storage(form, tuple(modified)), options), expected, 1e-4
    )


@pytest.mark.parametrize("name", [name for name in ANALYSES if "y" in parameters(name)[1:]])
def test_a_response_is_paired_by_one_rule(name):
    call, arguments = compute_baseline(name)
    position = parameters(name).index("y")

    def with_response(y, *, X=arguments[0]):
        changed = [X, *arguments[1:position], y, *arguments[position + 1 :]]
        return record_outcome(call, tuple(changed), call.options)

    y = arguments[position]
    assert "in another order than X" in str(with_response(y[::-1]))
    assert "under other labels than X" in str(with_response(y.set_axis(y.index + 1)))
    assert "y has 59 values, but X has 60 rows" in str(with_response(y[1:]))
    assert "missing value in row '3'" in str(with_response(np.ma.array(y, mask=y.index == 3)))
    if position == 1:  # an array has no labels to disagree with
        by_position = with_response(y.set_axis(y.index + 1), X=arguments[0].to_numpy())
        assert_equivalent(by_position, with_response(y))


@pytest.mark.parametrize("name", ANALYSES)
def test_what_is_no_table_is_refused(name):
    call, arguments = compute_baseline(name)
    for data in (None, 3.0, "data.csv", [], [[1.0, 2.0], [3.0]]):
        assert isinstance(record_outcome(call, (data, *arguments[1:]), call.options), ValueError), (
            data
        )


@pytest.mark.parametrize("name", CALLS)
def test_a_masked_cell_is_a_missing_one(name):
    call, arguments = compute_baseline(name)
    for position in np.flatnonzero(list(map(is_data, arguments))):
        values = arguments[position].to_numpy(float)
        mask = np.arange(values.size).reshape(values.shape) == 2
        found, expected = (
            record_outcome(
                call, (*arguments[:position], data, *arguments[position + 1 :]), call.options
            )
            for data in (np.ma.array(values, mask=mask), np.where(mask, np.nan, values))
        )
        assert_equivalent(found, expected)
