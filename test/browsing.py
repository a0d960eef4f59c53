"""Headless Chromium, for the console and the report."""

import shutil
from contextlib import contextmanager

import pytest

HOSTILE = (
    "</script></textarea><img src=x onerror=window.hacked=1><script>window.hacked=1</script>"
    "<b>b</b> `${window.hacked=1}` {{ 7*7 }} &amp; \\u0041 \"'$x^$"
)


@contextmanager
def browser_page(allowed):
    """A page that fails its test on a script error, or on a request outside `allowed`."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    playwright.expect.set_options(timeout=90_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.set_default_timeout(90_000)
        errors, addresses = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
        browser.close()
    assert errors == []
    assert [url for url in addresses if not url.startswith((allowed, "data:"))] == []
