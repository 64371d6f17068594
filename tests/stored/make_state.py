#!/usr/bin/python3
"""Usage: RTFARM_BUILD=BUILD_OF_A_RELEASE tests/stored/make_state.py ARCHIVE.tar.xz

Has that release write a state folder with every kind of record, in jobs that are finished, half done and paused.
The archive also holds their scenes, and the images that the release made of them.
"""

import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import effects, programs  # noqa: E402
from support.farm import Farm  # noqa: E402
from support.relay import Kind, Relay, lose_all_after_tiles  # noqa: E402


def write_rest(folder: Path) -> Path:
    """What the two scenes of effects.py leave out."""
    scene = json.loads(effects.write_path_traced(folder).read_text())["Scene"]
    scene["Textures"]["TextureMap"] += [
        {"_id": name, "_type": "image", "ImageId": image, "DecalMode": name, "Wrap": wrap, "_degamma": "true"}
        for name, image, wrap in (("replace_all", "1", "clamp"), ("multiply_emission", "1", "repeat"),
                                  ("replace_normal_green_up", "2", "repeat"))]
    scene["Materials"]["Material"][1] |= {"Textures": "replace_all"}
    scene["Materials"]["Material"][2] |= {"Textures": "multiply_emission replace_normal_green_up", "Emission": "1 1 1"}
    scene["Lights"]["SphericalDirectionalLight"] = {"_type": "probe", "ImageId": "1", "Radiance": "2e-3 2e-3 2e-3"}
    scene["Objects"]["Mesh"] = [scene["Objects"]["Mesh"], {
        "Material": "0", "VertexData": "-2 0 4  -1 0 4  -1 1 4", "ColorData": "255 0 0  0 255 0  0 0 255",
        "Faces": "1 2 3", "_twoSided": True}]
    scene["Cameras"]["Camera"][0] |= {
        "ImageName": "rest.hdr", "Region": [20, 2, 160, 28], "NoiseTarget": 0.05, "SplittingFactor": 2, "Seed": 5,
        "FocusSurface": "sphere", "Shutter": "still", "Exposure": 0.5,
        "Tonemap": [{"TMO": name, "Extension": f"_{name}.png"} for name in ("Photographic", "Filmic", "Linear")],
        "Output": [{"ImageName": "rest_color.pfm"}, {"ImageName": "rest_albedo.ppm", "Channel": "albedo"}]}
    (folder / "rest.json").write_text(json.dumps({"Scene": scene}))
    return folder / "rest.json"


def make(farm: Farm) -> None:
    scenes = farm.folder / "scenes"
    jobs = [[effects.write_whitted(scenes)], [effects.write_path_traced(scenes)],
            [write_rest(scenes), "--region", "20,2,160,28"],
            [shutil.copy(programs.ROOT / "scenes/assets/rocket.glb", scenes), "--resolution", "64x48", "--samples", 64]]
    for job in jobs:
        programs.run("rtctl", "render", *job, "-o", farm.folder / "expected" / Path(job[0]).stem)
    farm.start_master()
    worker = farm.start_worker()
    farm.finish(farm.submit(*jobs[2], "--name", "finished"))
    worker.stop()

    relay = Relay(farm.address)
    lose_all_after_tiles(relay, 12)
    half_done = farm.submit(*jobs[1], "--name", "half done", "--tile", 16)
    worker = farm.start_worker("--master", relay.address)
    relay.upward.wait_for(Kind.TILE, 13)
    farm.wait_for_progress(half_done)
    worker.kill()
    relay.close()
    for job in jobs:
        farm.rtctl("pause", farm.submit(*job, "--name", Path(job[0]).stem))


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        farm = Farm(Path(folder))
        try:
            make(farm)
        finally:
            farm.close()
        with tarfile.open(sys.argv[1], "w:xz") as archive:
            for name in ("state", "scenes", "expected"):
                archive.add(farm.folder / name, name, filter=anonymous)


if __name__ == "__main__":
    main()
