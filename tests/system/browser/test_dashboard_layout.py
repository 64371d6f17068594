"""Every page at a phone's and a desk's widths, with names as long as clusters give out."""

from support import scenes

WIDTHS = (320, 360, 390, 730, 910, 1090, 1280)


def test_no_text_overprints_and_warnings_are_shown(farm, browser, tmp_path):
    farm.make_key()
    farm.start_master()
    for suffix in "x2k4p", "9qzt7":
        farm.start_worker("--nice", 19, name=f"rtfarm-worker-7d9f8b6c5d-{suffix}")
    odd = scenes.spheres("kitchen_turntable_final_v012.png")
    odd["Scene"] |= {f"Misspelt{letter}<b>": "1" for letter in "ABCDE"}
    done = farm.submit(scenes.write(tmp_path / "odd.json", odd), "--orbit", 12, "--aov", "depth,normal")
    warnings = farm.wait_for_state(done, "done")["warnings"]
    slow = scenes.write_spheres(tmp_path / "slow.json", width=640, height=480, samples=4096)
    running = farm.submit(slow, "--orbit", 120, "--tile", 8, "--name", "kitchen_turntable_final_v012_" * 3)
    farm.wait_for_progress(running)

    browser.driver.get(f"{farm.status_url}/login?token={farm.token}")
    for place, selector, text in [("/", ".job .warning", f"{len(warnings)} warnings"), ("/workers", ".workers", "job"),
                                  (f"/jobs/{running}", ".legend", "rtfarm"), (f"/jobs/{done}", ".warning", "Misspelt")]:
        browser.run("location.hash = arguments[0]", place)
        browser.wait_for(selector, text)
        for width in WIDTHS:
            browser.resize(width, 800)
            assert not browser.overprints(), (place, width)
    assert browser.texts(".notice.warning li") == warnings and len(warnings) == 5
