"""One Chromium for all the tests of a process: starting it costs more than most of them do."""

import pytest

from chromium import Browser


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("downloads"))
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium, farm):
    """Whatever a test does, the page must throw nothing, run no user's text, and ask no other server."""
    chromium.resize(1100, 800)
    yield chromium
    hacked, origin = chromium.run("return [window.hacked, location.origin]")
    requests = chromium.run("return performance.getEntriesByType('resource').map(entry => entry.name)")
    chromium.driver.get("about:blank")
    assert not hacked and not chromium.complaints()
    assert all(url.startswith(origin + "/") for url in requests)
