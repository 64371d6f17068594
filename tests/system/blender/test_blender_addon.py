"""The add-on, from the dashboard's zip to frames in the scene's output path."""

import json
import re
import subprocess
import urllib.request
import zipfile
from dataclasses import replace

from PIL import Image

from support import programs

ARCHIVE = programs.BUILD / "blender/rtfarm-blender.zip"


def test_a_clean_blender_gets_its_frames_from_a_keyed_farm(blender, farm, tmp_path):
    farm.make_key()
    farm.start()
    request = urllib.request.Request(f"{farm.status_url}/rtfarm-blender.zip",
                                     headers={"Authorization": f"Bearer {farm.token}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        (tmp_path / "addon.zip").write_bytes(answer.read())
    replace(blender, home=tmp_path).run("use_addon.py", tmp_path / "addon.zip", tmp_path, farm.status_address,
                                        farm.token)

    seen = json.loads((tmp_path / "seen.json").read_text())
    assert "rtctl token" in seen.pop("wrong token")["error"]
    assert not any(press["error"] for press in seen.values()), seen
    assert "subsurface" in seen["check"]["warnings"][0]
    assert "3 of 3 frames" in seen["animation"]["status"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "take_01_draft.png", "take_11.png", "take_12.png", "take_13.png"]
    for name, x in (("take_11.png", 10), ("take_13.png", 22)):
        red, green, *_ = Image.open(tmp_path / "out" / name).getpixel((x, 10))
        assert green > red + 50, name

    jobs = [json.loads(farm.rtctl("status", number, "--json").stdout) for number in (1, 2, 3)]
    assert [job["state"] for job in jobs] == ["done", "done", "cancelled"]
    assert jobs[0]["name"] == "my shot" and "subsurface" in jobs[0]["warnings"][0]
    assert [image["frame_number"] for image in jobs[0]["images"]] == [11, 12, 13]
    saved = list(tmp_path.rglob("*.blend"))
    assert "userpref.blend" in [path.name for path in saved]
    assert not any(farm.token.encode() in path.read_bytes() for path in saved)


def test_the_zip_has_the_same_bytes_in_any_build_and_this_version(tmp_path):
    with zipfile.ZipFile(ARCHIVE) as archive:
        names, manifest = archive.namelist(), archive.read("rtfarm/blender_manifest.toml").decode()
        legacy = re.search(r'"version": \((\d+), (\d+), (\d+)\)', archive.read("rtfarm/__init__.py").decode())
    source = programs.ROOT / "blender"
    subprocess.run(["cmake", f"-DFILES={';'.join(names)}", f"-DSOURCE={source}", f"-DOUTPUT={tmp_path}/again.zip",
                    f"-DEXPORTER={tmp_path}/share", "-DZIP=zip", "-P", source / "pack.cmake"], check=True, umask=0o077,
                   env=programs.environment({"TZ": "Asia/Tokyo"}))
    assert (tmp_path / "again.zip").read_bytes() == ARCHIVE.read_bytes()
    version = ".".join(legacy.groups())
    assert f'\nversion = "{version}"' in manifest and version in programs.run("rtctl", "--version").stdout
