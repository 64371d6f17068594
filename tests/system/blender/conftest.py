import pytest
from blenders import PATIENCE_S, Blender, current_program

from support import programs


@pytest.fixture(scope="session", params=[
    "debian", pytest.param("current", marks=[pytest.mark.slow, pytest.mark.timeout(PATIENCE_S)])])
def blender(request, tmp_path_factory):
    if programs.sanitizers():
        pytest.skip("the time goes to Blender, which is no different under a sanitizer")
    program = "/usr/bin/blender" if request.param == "debian" else current_program()
    return Blender(program, tmp_path_factory.mktemp("home"))
