"""Help, mistakes in usage, the man pages and completion."""

import re
import shlex
import subprocess

import pytest

from support import programs


def commands():
    return re.findall(r"^  (\w+) {2,}[A-Z]", programs.run("rtctl", "--help").stdout, re.MULTILINE)


def flags_in(help_text):
    return set(re.findall(r"^ {2,6}(?:-\S, )?(--[a-z-]+)", help_text, re.MULTILINE))


def complete(line, folder):
    """What bash offers at the end of the line."""
    words = re.findall(r"[=:]|[^\s=:]+", line) + [""] * line.endswith(" ")
    script = (programs.run(words[0], "--print-completion").stdout + f"COMP_WORDS=({shlex.join(words)})\n"
              f"COMP_CWORD={len(words) - 1}\n_{words[0]}\nprintf '%s\\n' \"${{COMPREPLY[@]}}\"")
    offered = subprocess.run(["bash", "-uc", script], capture_output=True, text=True, check=True, cwd=folder).stdout
    return sorted(filter(None, offered.splitlines()))


def test_version_names_the_program(rtctl):
    assert re.fullmatch(r"rtctl \d+\.\d+\.\d+\n", rtctl("--version").stdout)


def test_short_help_is_the_same(rtctl):
    assert rtctl("-h").stdout == rtctl("--help").stdout == rtctl("help").stdout
    assert rtctl("submit", "-h").stdout == rtctl("submit", "--help").stdout


def test_every_command_has_an_example_and_is_in_the_manual_with_all_its_flags(rtctl):
    page = (programs.ROOT / "docs/cli.md").read_text()
    manual = rtctl("--print-manual").stdout.replace("\\-", "-")
    assert {"render", "submit", "gc", "keygen", "convert"} <= set(commands())
    for command in commands():
        text = rtctl("help", command).stdout
        assert f"Usage: rtctl {command} " in text and f"rtctl {command}" in text.split("Examples:")[1]
        assert f".SS rtctl {command} " in manual and f"`{command}" in page
        for flag in flags_in(text) - {"--usage", "--version"}:
            assert re.search(rf"{flag}\b", manual) and re.search(rf"{flag}\b", page), (command, flag)


@pytest.mark.parametrize("program", ["rtmaster", "rtworker"])
def test_a_daemons_man_page_and_the_manual_have_all_its_flags(program):
    section = (programs.ROOT / "docs/deployment.md").read_text().split("## The daemons")[1].split("\n## ")[0]
    table = section.split(f"| `{program}` |")[1].split("\n\n")[0]
    manual = (programs.BUILD / f"share/man/man1/{program}.1").read_text().replace("\\-", "-")
    assert f".SH NAME\n{program} - " in manual
    flags = flags_in(programs.run(program, "--help").stdout)
    assert "--key-file" in flags
    assert all(f"\\fB{flag}\\fR" in manual for flag in flags - {"--usage"})
    assert set(re.findall(r"^\| `(--[a-z-]+)", table, re.MULTILINE)) <= flags
    assert flags - {"--usage", "--version"} <= set(re.findall(r"--[a-z-]+", section))


@pytest.mark.parametrize("typed, hint", [
    ("sumbit", "did you mean 'submit'?"), ("RENDER", "did you mean 'render'?"), ("worker", "did you mean 'workers'?"),
    ("ls", "did you mean 'jobs'?"), ("hall.json", "'rtctl render hall.json'"), ("frobnicate", "rtctl --help")])
def test_a_mistyped_command_gets_a_suggestion(rtctl, typed, hint):
    assert hint in rtctl(typed, status=2).stderr


@pytest.mark.parametrize("line, words", [
    ("", "COMMAND"),
    ("render", "name a scene"),
    ("render a.json --sampels 4", "did you mean --samples?"),
    ("render a.json --samples 0", "--samples takes a whole number from 1"),
    ("render a.json --resolution 0x480", "--resolution takes a size such as 1920x1080"),
    ("render a.json --resolution 60000x60000", "over the limit"),
    ("render a.json --region 1,2,3", "--region takes X,Y,W,H"),
    ("render a.json --look-from 1,5,2,5,3", "three numbers"),
    ("render a.json --look-at 0,nan,0", "three numbers"),
    ("render a.json --fov 180", "--fov takes a number"),
    ("render a.json --frames 4-0", "--frames takes"),
    ("render a.json --frames 9-4", "--frames takes"),
    ("render a.json --frames 1-4:0", "--frames takes"),
    ("render a.json --aov depth,speed", "depth, normal, albedo or id, not 'speed'"),
    ("render a.json --format gif", "png, bmp, ppm, exr, hdr or pfm"),
    ("cancel", "name a job"),
    ("wait 1 2", "'2' is one argument too many"),
    ("priority 1", "and then its priority"),
    ("priority 1 high", "not 'high'"),
    ("gc --older-than soon", "such as 90s"),
    ("--master a:99999 jobs", "--master")])
def test_wrong_usage_exits_with_2_and_says_what_was_expected(rtctl, line, words):
    result = rtctl(*line.split(), status=2)
    assert words in result.stderr and not result.stdout


@pytest.mark.parametrize("line, offered", [
    ("rtctl re", ["render", "resume", "retry"]),
    ("rtctl --master studio:7400 su", ["submit"]),
    ("rtctl submit --rep", ["--replace"]),
    ("rtctl render --isa av", ["avx2", "avx512"]),
    ("rtctl render --format=p", ["pfm", "png", "ppm"]),
    ("rtctl render --samples ", []),
    ("rtctl render --samples 4 sh", ["shot one.json", "shots"]),
    ("rtctl render -o sh", ["shots"]),
    ("rtctl help dr", ["drain"]),
    ("rtworker --thr", ["--threads"]),
    ("rtmaster --state sh", ["shots"])])
def test_bash_completes(tmp_path, line, offered):
    (tmp_path / "shots").mkdir()
    (tmp_path / "shot one.json").touch()
    assert complete(line, tmp_path) == offered


def libraries_loaded(rtctl, *arguments, **env):
    trace = rtctl(*arguments, env={"LD_DEBUG": "files", **env}).stderr
    assert "libc.so" in trace
    # A sanitized program links libstdc++ itself, or it could not catch what a module throws.
    return set(re.findall(r"lib(stdc\+\+|OpenEXR|draco|tiff|webp|ssl|crypto)", trace)) - (
        {"stdc++"} if programs.sanitizers() else set())


def test_render_loads_no_library_that_only_others_need(rtctl, scene):
    rtctl("keygen", "farm.key")
    assert not libraries_loaded(rtctl, "render", scene, RTFARM_KEY_FILE="farm.key")
    assert not libraries_loaded(rtctl, "render", scene, "--skip-existing")
    assert not libraries_loaded(rtctl, "render", programs.ROOT / "scenes/assets/rocket.glb", "--resolution", "8x8")
    assert not libraries_loaded(rtctl, "check", scene)
    assert libraries_loaded(rtctl, "token", RTFARM_KEY_FILE="farm.key") == {"ssl", "crypto"}


def test_keygen_and_token_need_no_master(rtctl, tmp_path):
    rtctl("keygen", "farm.key")
    key = (tmp_path / "farm.key").read_text()
    assert (tmp_path / "farm.key").stat().st_mode & 0o777 == 0o600
    assert "farm.key" in rtctl("keygen", "farm.key", status=1).stderr and (tmp_path / "farm.key").read_text() == key
    token = rtctl("token", env={"RTFARM_KEY_FILE": "farm.key"}).stdout.strip()
    assert token and token not in key
    far = rtctl("token", "--key-file", "farm.key", "--master", "studio:1", "--link")
    assert far.stdout == f"http://studio:7480/login?token={token}\n" and "--status :7480" in far.stderr
    near = rtctl("token", "--key-file", "farm.key", "--link")
    assert near.stdout == f"http://127.0.0.1:7480/login?token={token}\n" and not near.stderr
    assert "--key-file" in rtctl("token", status=1).stderr


@pytest.mark.parametrize("command", ["render", "submit", "check"])
def test_each_heading_of_the_help_has_its_own_flags(rtctl, command):
    sections = dict(re.findall(r"^ (\w[\w ]*):\n((?:  .*\n)*)", rtctl(command, "--help").stdout, re.MULTILINE))
    assert all(sections.values()) and "--fov" in sections["The view"] and "--format" in sections["Files"]
