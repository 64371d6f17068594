"""Controls stay where they are, and do what they said when they were pressed."""

from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from support import scenes
from support.waiting import wait_until

CONTROLS = ".job-heading .actions > *, .scrubber button, .scrubber input, .segments"


def test_no_control_moves_as_an_animation_goes_through_its_states(farm, browser, tmp_path):
    farm.start_master()
    slow = scenes.write_spheres(tmp_path / "slow.json", width=640, height=480, samples=4096)
    job_id = farm.submit(*[scenes.write_spheres(tmp_path / f"{name}.json") for name in "ab"], slow)
    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")

    def layouts(state):
        browser.wait_for(".job-heading .pill", state)
        found = []
        for width in 320, 800, 1100:
            browser.resize(width, 800)
            found.append(browser.boxes(CONTROLS))
        return found

    browser.wait_for(".notice", "Waiting for a worker")
    first = layouts("queued")
    farm.start_worker("--nice", 19, name="rtfarm-worker-7d9f8b6c5d-x2k4p")
    browser.wait_for(".job-heading", "2 of 3 frames")
    browser.wait_for(".legend", "rtfarm-worker")
    assert not browser.texts(".primary[href]") and layouts("running") == first
    farm.rtctl("pause", job_id)
    browser.click(".frame", "1")
    browser.wait_for(".primary[href]")
    assert layouts("paused") == first
    farm.rtctl("cancel", job_id)
    assert layouts("cancelled") == first


def test_a_double_click_a_double_tap_and_a_held_key_act_once(farm, browser, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")

    def settles_as(state):
        browser.wait_for(".job-heading .pill", state)
        browser.wait_for_refreshes()
        return farm.job(job_id)["state"] == state

    ActionChains(browser.driver).click(browser.wait_for("button", "Pause")).pause(0.25).click().perform()
    assert settles_as("paused")
    farm.rtctl("cancel", job_id)
    # A tap has no count of clicks.
    browser.run("const button = arguments[0]; button.click(); setTimeout(() => button.click(), 250)",
                browser.wait_for("button", "Retry"))
    assert settles_as("queued")

    def hold_enter(repeat):
        browser.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {
            "type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13, "autoRepeat": repeat})
    browser.run("arguments[0].focus()", browser.wait_for("button", "Pause"))
    hold_enter(repeat=False)
    browser.wait_for("button:focus", "Resume")
    hold_enter(repeat=True)
    assert settles_as("paused")


def test_rows_keep_their_places_under_a_resting_pointer(farm, browser, scene):
    farm.start_master()
    farm.submit(scene)
    browser.driver.get(farm.status_url)
    browser.point_at('[aria-label="Pause job 1"]')
    farm.submit(scene)
    browser.wait_for("header nav", "Jobs2")
    browser.wait_for_refreshes()
    browser.wait_for('[aria-label="Pause job 1"]:hover')
    browser.point_at("h2")
    browser.wait_for('[aria-label="Pause job 2"]')

    farm.start_worker(name="b")
    browser.press("w")
    browser.point_at('[aria-label="Drain b"]')
    farm.start_worker(name="a")
    browser.wait_for("header nav", "Workers2")
    browser.wait_for_refreshes()
    browser.wait_for('[aria-label="Drain b"]:hover')
    browser.point_at("h1")
    browser.wait_for('[aria-label="Drain a"]')


def test_a_focused_priority_follows_the_master_until_it_is_edited(farm, browser, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")
    field = browser.wait_for(".priority input")
    field.click()
    farm.rtctl("priority", job_id, 7)
    wait_until(lambda: field.get_property("value") == "7", "the new priority")
    field.send_keys(Keys.END, "1")
    farm.rtctl("priority", job_id, 3)
    browser.wait_for_refreshes(3)
    assert field.get_property("value") == "71"
    field.send_keys(Keys.ENTER)
    wait_until(lambda: farm.job(job_id)["priority"] == 71, "the typed priority")
    farm.rtctl("priority", job_id, 4)
    wait_until(lambda: field.get_property("value") == "4", "the next priority")


def test_the_times_leave_out_a_pause(farm, browser, tmp_path):
    farm.start()
    job_id = farm.submit(scenes.write_spheres(tmp_path / "long.json", width=640, height=480, samples=4096), "--tile", 8)
    farm.wait_for_progress(job_id)
    farm.rtctl("pause", job_id)
    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")
    browser.wait_for(".job-heading .pill", "paused")
    browser.wait_for_refreshes()
    facts = dict(zip(browser.texts(".facts dt"), browser.texts(".facts dd")))
    browser.wait_for_refreshes(4)
    later = dict(zip(browser.texts(".facts dt"), browser.texts(".facts dd")))
    assert facts["Elapsed"] == later["Elapsed"] != "–" and facts["Mean speed"] == later["Mean speed"] != "–"

    browser.click(".files a", "so far")
    assert browser.downloaded("partial-long.png").startswith(b"\x89PNG")


def test_lists_keep_their_filter_page_and_scroll(farm, browser, scene):
    farm.start()
    farm.rtctl("drain", "w1")
    for _ in range(32):
        farm.submit(scene)
    browser.driver.get(farm.status_url)
    browser.click(".segments a", "active")
    browser.wait_for(".segments [aria-current]", "active")
    browser.click('[aria-label="Next page"]')
    browser.wait_for(".pager", "21–32")
    browser.run("scrollTo(0, 700)")
    for come_back in lambda: browser.press("j"), browser.driver.back, lambda: browser.click("nav a", "Jobs"), None:
        if come_back:
            browser.click('.job [href="#/jobs/8"]')
            browser.wait_for(".job-heading", "Job 8 ")
            assert browser.run("return scrollY") == 0
        (come_back or browser.driver.refresh)()
        browser.wait_for(".pager", "21–32")
        assert browser.texts(".segments [aria-current]") == ["active32"] and browser.run("return scrollY") == 700

    browser.press("w")
    browser.wait_for('[type="search"]').send_keys("nobody")
    browser.click("nav a", "Jobs")
    browser.wait_for(".pager")
    browser.press("w")
    browser.wait_for(".empty", "No worker matches")
    assert browser.wait_for('[type="search"]').get_property("value") == "nobody"
