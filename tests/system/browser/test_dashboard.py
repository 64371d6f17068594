"""The dashboard in real Chromium, against a real farm."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from selenium.webdriver.common.keys import Keys

from support import scenes
from support.waiting import wait_until

JOB_NAME = "<script>window.hacked = 1</script><img src=x onerror='window.hacked = 1'>"
WORKER_NAME = "<script>window.hacked = 1</script>\"'/?#"


def assert_fits_a_phone(browser):
    browser.resize(360, 740)
    assert browser.run("return document.documentElement.scrollWidth") <= 360
    browser.resize(1100, 800)


def test_from_an_empty_farm_to_a_download(farm, browser, scene):
    farm.start_master()
    browser.driver.get(farm.status_url)
    browser.wait_for(".empty", f"rtctl --master {farm.address} submit")
    job_id = farm.submit(scene, "--name", JOB_NAME)
    browser.click(".job .name", JOB_NAME)
    browser.wait_for(".notice", f"rtworker --master {farm.address}")

    farm.start_worker(name=WORKER_NAME)
    browser.wait_for(".job-heading .pill", "done")
    browser.wait_for(".meters", WORKER_NAME)
    browser.wait_for(".events", WORKER_NAME)
    assert browser.texts("h1") == [JOB_NAME] and JOB_NAME in browser.driver.title
    assert_fits_a_phone(browser)
    browser.click("a", "Download")
    assert browser.downloaded("spheres.png") == farm.finish(job_id)["spheres.png"]

    browser.press("j")
    browser.wait_for(".feature .name", JOB_NAME)
    assert_fits_a_phone(browser)
    browser.press("w")
    browser.click(".workers button", "Drain")
    browser.wait_for(".workers .pill", "drained")
    assert browser.texts(".workers .worker-name") == [WORKER_NAME] and farm.workers()[WORKER_NAME]["state"] == "drained"
    assert_fits_a_phone(browser)
    browser.click(".workers button", "Undrain")
    browser.wait_for(".workers .pill", "idle")


def test_a_long_job_shows_whole_at_once_and_obeys_its_buttons(farm, browser, tmp_path):
    farm.start_master()
    scene = scenes.write_spheres(tmp_path / "long.json", width=320, height=240, samples=65536)
    job_id = farm.submit(scene, "--tile", 8)
    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")
    wait_until(lambda: browser.painted_share(".viewer img") == 0, "an empty picture")
    farm.start_worker("--nice", 19, name=WORKER_NAME)
    wait_until(lambda: browser.painted_share(".viewer img") == 1, "the coarse pass")
    farm.wait_for_progress(job_id)
    browser.click("button", "Pause")
    browser.wait_for(".job-heading .pill", "paused")
    assert farm.wait_for_state(job_id, "paused")["progress"] < 0.5

    wait_until(lambda: browser.painted_share(".viewer canvas") == 0, "no tile in work")
    browser.press("2")
    # A tile that was on its way may still arrive after the pause.
    wait_until(lambda: 0.5 < browser.painted_share(".viewer canvas") / farm.job(job_id)["progress"] < 2,
               "the finished tiles")
    browser.wait_for(".legend", WORKER_NAME)
    browser.click("button", "Cost")
    browser.wait_for(".legend", "a tile")
    browser.point_at(".viewer")
    browser.wait_for(".tip", "at 1")

    browser.wait_for(".priority input").send_keys(Keys.BACKSPACE, "12", Keys.ENTER)
    wait_until(lambda: farm.job(job_id)["priority"] == 12, "the priority")
    browser.click("button", "Resume")
    browser.wait_for(".job-heading .pill", "running")
    browser.click("button", "Cancel")
    assert "Cancel job" in browser.answer(agree=False)
    browser.wait_for_refreshes()
    assert farm.job(job_id)["state"] == "running"
    browser.click("button", "Cancel")
    browser.answer(agree=True)
    browser.click("button", "Remove")
    browser.answer(agree=True)
    browser.wait_for(".empty", "Nothing to render")
    browser.driver.back()
    browser.wait_for(".empty", "No such job")


def test_a_failed_job_shows_its_cause_and_can_be_retried(farm, browser, tmp_path):
    farm.start_master()
    small = farm.start_worker("--max-memory", "16M")
    job_id = farm.submit(scenes.write_terrain(tmp_path / "terrain.json", side=400))
    cause = farm.wait_for_state(job_id, "failed")["error"]
    small.stop()
    browser.driver.get(f"{farm.status_url}/#/?show=failed")
    browser.wait_for(".job .remark", cause)
    browser.click(".job .name")
    browser.wait_for(".notice.error", cause)
    browser.click("button", "Retry")
    browser.wait_for(".notice", "Waiting for a worker")
    assert not browser.texts(".notice.error")


@pytest.mark.parametrize("count", [25, pytest.param(10000, marks=pytest.mark.slow)])
def test_jobs_come_a_page_at_a_time_and_focus_outlives_a_refresh(farm, browser, scene, count):
    farm.start_master()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(farm.submit, [scene] * count))
    browser.driver.get(farm.status_url)
    browser.wait_for(".pager", f"1–20 of {count:,}")
    assert len(browser.texts(".job")) == 20
    browser.click('[aria-label="Last page"]')
    browser.wait_for('[aria-label="Pause job 1"]').send_keys(Keys.ENTER)
    farm.wait_for_state("1", "paused")
    browser.wait_for('[aria-label="Resume job 1"]:focus')
    browser.wait_for('[name="id"]').send_keys("7", Keys.ENTER)
    browser.wait_for(".job-heading", "Job 7 ")
