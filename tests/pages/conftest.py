import shutil

import pytest

from tests.service.conftest import app, service  # noqa: F401

_QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright lives, its event loop keeps any other from running in this thread."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        pytest.skip("No chromium is on the PATH. Install it, as with 'apt install chromium', to test the pages.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=found, args=_QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def signed_in(browser, service):  # noqa: F811
    """A page, signed in by the form, and the address that its session's pages are under."""
    page = browser.new_context().new_page()
    page.context.set_default_timeout(60_000)
    page.goto(service.url)
    page.get_by_label("token").fill(service.token)
    page.keyboard.press("Enter")
    page.wait_for_url("**/s/*/")
    return page, page.url.rstrip("/")
