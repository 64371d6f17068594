"""Getting in and out, and a master that goes away, hangs or comes back as another."""

from selenium.webdriver.common.keys import Keys

from support import scenes
from support.waiting import wait_until


def test_a_shared_link_outlives_the_login_and_the_token_leaves_no_trace(farm, browser, scene):
    farm.make_key()
    farm.start_master()
    shared = f"{farm.status_url}/#/jobs/{farm.submit(scene)}?image=0"
    browser.driver.get(f"{farm.status_url}/login?token=guess")
    browser.wait_for('[role="alert"]', "not this farm's token")
    wait_until(lambda: browser.driver.current_url == f"{farm.status_url}/", "a clean address")

    browser.driver.get("about:blank")
    browser.driver.get(shared)
    browser.wait_for("#token").send_keys("guess", Keys.ENTER)
    browser.wait_for('[role="alert"]', "not this farm's token")
    assert browser.driver.current_url == shared
    link = farm.rtctl("token", "--link", "--status", farm.status_address).stdout.strip()
    browser.press(link, Keys.ENTER)
    browser.wait_for(".notice", "--key-file")
    assert browser.driver.current_url == shared and farm.token not in browser.run("return document.cookie")

    browser.click("button", "Log out")
    browser.wait_for("#token")
    assert browser.run("return fetch('api/v1/farm').then(answer => answer.status)") == 401
    browser.driver.get(f"{link}#/workers")
    browser.wait_for("h1", "Workers")
    assert browser.driver.current_url == f"{farm.status_url}/#/workers"


def test_without_the_master_every_page_says_what_it_knows(farm, browser, scene):
    farm.start()
    job_ids = [farm.submit(scene) for _ in range(2)]
    browser.resize(390, 500)
    browser.driver.get(farm.status_url)
    browser.click(f'.job [href="#/jobs/{job_ids[0]}"]')
    browser.wait_for(".events li")
    browser.run("scrollTo(0, 9999)")
    scrolled = browser.run("return scrollY")
    farm.master.stop()
    browser.wait_for("#notices", "does not answer")
    (_, top, _, height), = browser.boxes("#notices .notice")
    assert 0 < top < top + height < 500 and browser.run("return scrollY") == scrolled > 0

    browser.press("w")
    browser.wait_for(".workers", "w1")
    browser.press("j")
    browser.wait_for(".job", f"Job {job_ids[1]}")
    browser.run("location.hash = arguments[0]", f"#/jobs/{job_ids[0]}")
    browser.wait_for(".job-heading", f"Job {job_ids[0]}")
    browser.run("location.hash = arguments[0]", f"#/jobs/{job_ids[1]}")
    browser.wait_for(".empty", "as soon as the master is back")
    farm.start_master()
    browser.wait_for(".job-heading", f"Job {job_ids[1]}")
    assert not browser.texts("#notices .notice")


def test_an_action_that_timed_out_is_said_to_be_in_doubt(farm, browser, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")
    pause = browser.wait_for("button", "Pause")
    farm.master.freeze()
    pause.click()
    browser.wait_for("#toast", "may still take effect")
    farm.master.thaw()
    browser.wait_for("header .pill", "live")


def test_focus_stays_with_its_worker_when_ids_start_again(farm, browser):
    farm.start_master()
    first, _ = farm.start_worker(name="a"), farm.start_worker(name="b")
    browser.driver.get(f"{farm.status_url}/#/workers")
    browser.run("arguments[0].focus()", browser.wait_for('[aria-label="Drain b"]'))
    # Hidden, the page asks for nothing, and so next sees both workers back under each other's ids.
    browser.run("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    first.freeze()
    farm.master.stop()
    farm.start_master()
    wait_until(farm.workers, "one worker")
    first.thaw()
    wait_until(lambda: len(farm.workers()) == 2, "both workers")
    assert farm.workers()["b"]["id"] < farm.workers()["a"]["id"]
    browser.run("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    browser.wait_for_refreshes()
    assert browser.texts("tr:focus-within .worker-name") == ["b"]


def test_a_new_job_of_an_old_id_shows_nothing_of_the_old_one(farm, browser, tmp_path):
    farm.start()
    farm.wait_for_state(farm.submit(scenes.write(tmp_path / "a.json", scenes.spheres("same.png", 40, 30))), "done")
    browser.driver.get(f"{farm.status_url}/#/jobs/1")
    browser.wait_for(".events", "same.png")
    assert browser.wait_for_picture("same.png") == 40
    browser.run("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    farm.master.stop()
    farm.state = tmp_path / "another"
    farm.start_master()
    farm.wait_for_state(farm.submit(scenes.write(tmp_path / "b.json", scenes.spheres("same.png", 60, 30))), "done")

    browser.click("button", "Remove")
    browser.answer(agree=True)
    browser.wait_for("#toast", "another state folder")
    browser.run("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    browser.wait_for(".job-heading", "60 × 30")
    assert browser.wait_for_picture("same.png") == 60
    log = farm.rtctl("logs", 1).stdout
    assert all(line in log for line in browser.texts(".events span"))
    assert len(browser.texts(".events span")) == len(log.splitlines())
