import pytest
from hypothesis import given
from hypothesis import strategies as st

from statscope_dashboard.frame.plotting.ticks import MAX_LOG_TICKS, make_log_ticks


@given(st.floats(-12, 12), st.floats(0.001, 20))
def test_a_log_axis_of_any_length_gets_a_few_distinct_ticks(start, powers):
    low, high = 10**start, 10 ** (start + powers)
    ticks = make_log_ticks(low, high)
    assert 2 <= len(set(ticks.values())) == len(ticks) <= MAX_LOG_TICKS
    assert all(low * 0.999999 <= tick <= high * 1.000001 for tick in ticks)


@pytest.mark.parametrize(
    ("ends", "texts"),
    [((0.8, 60), "1 2 5 10 20 50"), ((2e-8, 0.02), "10⁻⁷ 10⁻⁶ 10⁻⁵ 0.0001 0.001 0.01")],
)
def test_log_ticks_are_round(ends, texts):
    assert " ".join(make_log_ticks(*ends).values()) == texts
