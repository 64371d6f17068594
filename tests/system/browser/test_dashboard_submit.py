"""From dropped files to a downloaded picture, and from a job to another."""

import hashlib
import io
import json
import zipfile

from selenium.webdriver.support.select import Select

from support import uploads
from support.waiting import wait_until
from support.wire import FakeWorker


def open_page(farm, browser, place=""):
    browser.driver.get(f"{farm.status_url}/{place}")
    browser.wait_for(".pill", "live")


def drop(browser, *paths):
    """As the desktop does, so that folders come as folders."""
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for kind in "dragEnter", "dragOver", "drop":
        browser.driver.execute_cdp_cmd("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 300, "data": data})


def choose(browser, name, value):
    Select(browser.wait_for(f"select[name={name}]")).select_by_value(value)


def type_in(browser, name, text):
    choose(browser, name, "other")
    field = browser.wait_for(f"[name=other-{name}]")
    field.clear()
    field.send_keys(text)


def wait_for_draft(browser, job_id):
    browser.wait_for(".plan .link", f"Draft, job {job_id}")
    browser.wait_for(".plan .primary:enabled")


def render(browser, job_id):
    browser.click(".settings .primary")
    browser.wait_for(".job-heading", f"Job {job_id} ")
    browser.wait_for(".job-heading .pill", "done")


def test_a_dropped_glb_becomes_a_draft_and_then_a_downloaded_picture(farm, browser, tmp_path):
    farm.make_key()
    farm.start()
    uploads.write_files(tmp_path, {"pyramid.glb": uploads.glb(), "sky.hdr": uploads.green_sky()})
    open_page(farm, browser, f"login?token={farm.token}")
    drop(browser, tmp_path / "pyramid.glb")
    wait_for_draft(browser, 1)
    browser.wait_for_picture("pyramid_draft.png")
    assert farm.job("1")["name"] == "pyramid (draft)"
    assert browser.run("return [...document.querySelectorAll('select')].map(menu => menu.selectedIndex)") == [0] * 4
    type_in(browser, "resolution", "96x64")
    choose(browser, "samples", "16")
    for width in 320, 390, 730, 1280:
        browser.resize(width, 800)
        assert not browser.overprints(), width
    render(browser, 2)
    browser.click(".job-heading .primary[href]")
    expected = farm.render_alone(tmp_path / "pyramid.glb", "--resolution", "96x64", "--samples", 16)
    assert browser.downloaded("pyramid.png") == expected["pyramid.png"]

    browser.click(".again")
    browser.wait_for(".plan .link", "Job 2")
    assert browser.wait_for("[name=other-resolution]").get_property("value") == "96x64"
    drop(browser, tmp_path / "sky.hdr")
    wait_for_draft(browser, 3)
    choose(browser, "motion", "orbit")
    browser.wait_for("[name=frames]").send_keys("2 - 3")
    render(browser, 4)
    assert farm.finish("4") == farm.render_alone(tmp_path / "pyramid.glb", "--resolution", "96x64", "--samples", 16,
                                                 "--orbit", 48, "--frames", "2-3",
                                                 "--environment", tmp_path / "sky.hdr")


def test_a_folder_and_a_zip_offer_their_scenes_and_errors_are_shown(farm, browser, tmp_path):
    farm.start_master()
    files = uploads.textured_folder() | {"zz/<img src=x onerror=hacked=1>.obj": b"f 1 2 3", ".git/config": b"hidden",
                                         "source.blend": b"BLENDER", "filler.bin": bytes(range(256)) * 10000}
    uploads.write_files(tmp_path / "shot", files)
    open_page(farm, browser, "#/new")
    drop(browser, tmp_path / "shot/source.blend")
    browser.wait_for(".notice.error", "add-on")
    browser.click(".drop-zone .link")
    assert "rtfarm/__init__.py" in zipfile.ZipFile(io.BytesIO(browser.downloaded("rtfarm-blender.zip"))).namelist()

    drop(browser, tmp_path / "shot")
    wait_for_draft(browser, 1)
    browser.wait_for(".plan .notice", "Waiting for a worker")
    source = json.loads(farm.get("/api/v1/jobs/1/source"))
    sent = json.loads(farm.get(f"/api/v1/uploads/{source['upload']}"))["files"]
    assert {file["path"] for file in sent} == {f"shot/{name}" for name in files} - {"shot/.git/config",
                                                                                    "shot/source.blend"}
    choose(browser, "scene", "shot/zz/<img src=x onerror=hacked=1>.obj")
    browser.wait_for(".plan .notice.error", "hacked=1>.obj: line 1")
    choose(browser, "scene", "shot/model/pyramid.gltf")
    wait_for_draft(browser, 2)
    assert farm.job("1")["state"] == "cancelled"

    uploads.write_files(tmp_path, {"shot.zip": uploads.zip_of(uploads.textured_folder())})
    farm.master.kill()
    browser.wait_for("input[name=files]").send_keys(str(tmp_path / "shot.zip"))
    browser.wait_for(".sending")
    farm.start_master()
    wait_for_draft(browser, 3)
    assert json.loads(farm.get("/api/v1/jobs/3/source"))["scenes"] == ["shot.zip/model/pyramid.gltf"]


def test_a_job_from_rtctl_renders_again_with_other_settings(farm, browser, scene):
    farm.start()
    open_page(farm, browser, f"#/jobs/{farm.submit(scene, '--orbit', 3)}")
    browser.click(".again")
    type_in(browser, "resolution", "50%")
    type_in(browser, "samples", "3")
    browser.wait_for("[name=frames]").send_keys("2")
    assert not browser.texts("select[name=environment]")
    render(browser, 2)
    assert farm.finish("2") == farm.render_alone(scene, "--orbit", 3, "--resolution", "50%", "--samples", 3,
                                                 "--frames", 2)


def test_files_are_hashed_rightly_at_the_edges_of_blocks_and_pieces(farm, browser):
    farm.start_master()
    open_page(farm, browser)
    sizes = [0, 1, 55, 56, 63, 64, 65, 119, 120, 2 ** 21 - 1, 2 ** 21, 2 ** 21 + 56]
    browser.run("""import("./assets/sha256.js").then(({ sha256 }) => Promise.all(arguments[0].map((size) =>
        sha256(new Blob([new Uint8Array(size).map((_, at) => at % 251)]), () => {}))))
        .then((hashes) => window.hashes = hashes)""", sizes)
    pattern = bytes(range(251)) * 9000
    assert wait_until(lambda: browser.run("return window.hashes"), "the hashes") == [
        hashlib.sha256(pattern[:size]).hexdigest() for size in sizes]


def test_denoising_is_offered_once_a_worker_can(farm, browser, scene):
    farm.start_master()
    open_page(farm, browser, f"#/new?from={farm.submit(scene)}")
    browser.wait_for(".settings")
    assert not browser.texts(".tick")
    with FakeWorker(farm.address, can_denoise=True):
        browser.click(".tick input")
        browser.click(".settings .primary")
        browser.wait_for(".job-heading", "Job 2 ")
    assert json.loads(farm.get("/api/v1/jobs/2/source"))["options"]["denoise"] is True
