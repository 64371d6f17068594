"""Frames and their passes: choosing, viewing, playing and saving them."""

import io
import zipfile

from selenium.webdriver.common.keys import Keys

from gate import Gate
from support import scenes
from support.waiting import wait_until

# Each frame that the page shows, as [the screen's time, the label, the picture's name].
WATCH = """
    window.seen = [];
    const look = (now) => {
      const names = [".scrubber span", ".viewer img"].map(selector => document.querySelector(selector));
      const sight = [now, names[0].textContent, names[1] && names[1].alt];
      if (String(sight.slice(1)) !== String((seen.at(-1) || []).slice(1))) seen.push(sight);
      requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
"""


def submit_shot(farm, folder, numbers, *arguments):
    for number in numbers:
        scenes.write_spheres(folder / "shot" / f"shot_{number}.json", width=32, height=24, eye=f"{number % 10} 2 6")
    job_id = farm.submit(folder / "shot", *arguments)
    return job_id, farm.wait_for_state(job_id, "done")["images"]


def test_the_slider_counts_frames_and_keeps_the_kind_of_image(farm, browser, scene):
    farm.start()
    job_id = farm.submit(scene, "--orbit", 70, "--resolution", "16x12", "--aov", "depth,normal")
    images = farm.wait_for_state(job_id, "done")["images"]

    def name_of(frame, channel):
        return next(image["name"] for image in images if (image["frame"], image["channel"]) == (frame - 1, channel))

    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")
    browser.wait_for(".scrubber", "Frame 1 of 70")
    slider = browser.wait_for(".scrubber input")
    assert len(browser.texts(".frame")) < 70 and slider.get_property("max") == "69"
    browser.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
    browser.wait_for(".scrubber", "Frame 3 of")
    browser.click(".frame", "5")
    browser.wait_for(".scrubber", "Frame 5 of")
    slider.send_keys(Keys.END)
    browser.wait_for_picture(name_of(70, "color"))
    browser.click("a", "Download")
    assert browser.downloaded(name_of(70, "color")).startswith(b"\x89PNG")

    browser.click(".files button", name_of(70, "normal"))
    browser.wait_for_picture(name_of(70, "normal"))
    slider.send_keys(Keys.ARROW_LEFT)
    browser.wait_for_picture(name_of(69, "normal"))
    browser.driver.refresh()
    browser.wait_for_picture(name_of(69, "normal"))


def test_the_slider_finds_frames_of_unlike_numbers_of_images(farm, browser, tmp_path):
    farm.start()
    scene = scenes.spheres(width=8, height=8)
    camera = scene["Scene"]["Cameras"]["Camera"]
    scene["Scene"]["Cameras"]["Camera"] = [camera | {"_id": str(index + 1), "ImageName": f"c{index}.png", "Output": [
        {"ImageName": f"c{index}-{copy}.png", "Channel": "depth"} for copy in range(7 * (index >= 60))]}
        for index in range(90)]
    job_id = farm.submit(scenes.write(tmp_path / "cameras.json", scene))
    farm.wait_for_state(job_id, "done")
    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")
    browser.run("arguments[0].value = 45; arguments[0].dispatchEvent(new Event('input'))",
                browser.wait_for(".scrubber input"))
    browser.wait_for_picture("c45.png")


def test_a_finished_exr_and_its_passes_show_at_full_size(farm, browser, scene):
    farm.start()
    job_id = farm.submit(scene, "--format", "exr", "--aov", "normal", "--resolution", "1200x200")
    farm.wait_for_state(job_id, "done")
    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")
    floor = """const pen = new OffscreenCanvas(1, 1).getContext("2d");
        pen.drawImage(document.querySelector(".viewer img"), 600, 199, 1, 1, 0, 0, 1, 1);
        return [...pen.getImageData(0, 0, 1, 1).data]"""
    assert browser.wait_for_picture("spheres.exr") == 1200 and browser.run(floor) != [128, 255, 128, 255]
    browser.click(".files button", "spheres_normal.exr")
    assert browser.wait_for_picture("spheres_normal.exr") == 1200 and browser.run(floor) == [128, 255, 128, 255]


def test_a_slow_frame_never_shows_under_another_label(farm, browser, tmp_path):
    farm.start()
    job_id, _ = submit_shot(farm, tmp_path, range(1, 4))
    with Gate(farm, held="shot_2.png?") as gate:
        browser.driver.get(f"{gate.url}/#/jobs/{job_id}")
        browser.wait_for_picture("shot_1.png")
        browser.run(WATCH)
        browser.press(Keys.ARROW_RIGHT)
        browser.wait_for(".viewer", "Loading")
        browser.press(Keys.ARROW_RIGHT)
        browser.wait_for_picture("shot_3.png")
        gate.opened.set()
        browser.wait_for_refreshes(1)
        assert [sight[1:] for sight in browser.run("return seen")][-2:] == [
            ["Frame 2 of 3", None], ["Frame 3 of 3", "shot_3.png"]]


def test_frames_go_by_their_own_numbers(farm, browser, tmp_path):
    farm.start()
    job_id, images = submit_shot(farm, tmp_path, range(1001, 1007), "--frames", "1002-1006:2")
    assert [image["frame_number"] for image in images] == [1002, 1004, 1006]
    browser.driver.get(farm.status_url)
    browser.wait_for(".job", "3 frames (1002–1006)")
    browser.click(".job .name")
    browser.click(".frame", "1004")
    browser.wait_for(".scrubber", "Frame 1004 (2 of 3)")
    browser.wait_for_picture("shot_1004.png")


def test_an_animation_plays_in_a_loop_at_its_rate_and_is_fetched_once(farm, browser, tmp_path):
    farm.start()
    job_id, images = submit_shot(farm, tmp_path, range(1, 9))
    with Gate(farm, held="shot_6.png?") as gate:
        browser.driver.get(f"{gate.url}/#/jobs/{job_id}")
        browser.click('[aria-label="Play"]')
        browser.wait_for(".notice", "Loading frames")
        wait_until(lambda: any("shot_8.png?" in path for path in gate.paths), "the frames ahead")
        browser.run(WATCH)
        gate.opened.set()
        wait_until(lambda: browser.run("return seen.length") > 20, "two loops")
        browser.press(" ")
        browser.wait_for('[aria-label="Play"]')
        seen = browser.run("return seen")[1:]
        assert all(label == f"Frame {name[5]} of 8" for _, label, name in seen)
        assert sum(path.startswith(f"/api/v1/jobs/{job_id}/images/shot_7.png?") for path in gate.paths) == 1
        # A busy machine may skip frames, so each step counts for the frames that it passed.
        steps = [((int(b[2][5]) - int(a[2][5])) % 8, b[0] - a[0]) for a, b in zip(seen, seen[1:])]
        passed, spent_ms = map(sum, zip(*[(count, gap_ms) for count, gap_ms in steps if gap_ms < 250]))
        assert 20 < 1000 * passed / spent_ms < 28

        stopped = seen[-1][2]
        index = [image["name"] for image in images].index(stopped)
        wait_until(lambda: browser.driver.current_url.endswith(f"?image={index}"), "the address of the frame")
        browser.wait_for_picture(stopped)

    browser.driver.get(f"{farm.status_url}/#/jobs/{job_id}")
    browser.click("a", "Download all")
    with zipfile.ZipFile(io.BytesIO(browser.downloaded(f"job-{job_id}.zip"))) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == farm.finish(job_id)
