import pytest

import statscope_data
from statscope.compute.blas import limit_blas_threads


@pytest.fixture(autouse=True)
def single_blas_thread():
    with limit_blas_threads():
        yield


@pytest.fixture
def athletes():
    table = statscope_data.load("athletes")
    return table.drop(columns="LBM"), table["LBM"]


@pytest.fixture
def penguins():
    table = statscope_data.load("penguins").dropna(subset="body_mass_g")
    return table.loc[:, "bill_length_mm":"body_mass_g"], table["species"]
