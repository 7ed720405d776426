import pytest

from tests.browser.driver import CHROMIUM, Visitor, launch_browser, run_server


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("browser tests need chromium on PATH")
    with launch_browser() as browser:
        yield browser


@pytest.fixture(scope="package")
def address(browser):
    with run_server() as address:
        yield address


@pytest.fixture
def visitor(browser, address):
    visitor = Visitor(browser, address)
    yield visitor
    visitor.page.close()
    assert not visitor.problems, "\n".join(visitor.problems)
