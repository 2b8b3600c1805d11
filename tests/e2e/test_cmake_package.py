"""The installed CMake package, used by a small project."""

import subprocess
from pathlib import Path

import pytest
from recording import SOURCE
from support import BINARY, as_json

BUILD_TREE = BINARY.parents[1]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (BUILD_TREE / "cmake_install.cmake").exists(), reason="needs profgate's build tree"
    ),
]

PROJECT = """\
cmake_minimum_required(VERSION 3.18)
project(example C)
enable_testing()
find_package(profgate 0.1 REQUIRED)

add_library(steps STATIC steps.c)
add_executable(app main.c)
target_link_libraries(app steps)
profgate_instrument(steps)
add_executable(old old.c)
add_executable(same old.c)
add_executable(slower old.c)
target_compile_definitions(slower PRIVATE EXTRA=50)
profgate_instrument(old same slower GCOV GPROF)
add_executable(plain old.c)
add_executable(plain_slower old.c)
target_compile_definitions(plain_slower PRIVATE EXTRA=50)

profgate_add_gate(NAME plain COMMAND plain_slower BASE_COMMAND plain)
profgate_add_gate(NAME stored COMMAND app 2000 BASELINE baseline.snapshot RUNS 2)
profgate_add_gate(NAME same COMMAND same 2000 "it's here" BASE_COMMAND old 2000 BUDGET 2s)
profgate_add_gate(NAME slower COMMAND slower BASE_COMMAND old TOOL gcov OPTIONS --report json=slower.json)
"""


def shell(*command, succeeds=True):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout


def ctest(name, succeeds=True):
    return shell(
        "ctest", "--test-dir", "the build", "-V", "--no-tests=error", "-R", f"^{name}$", succeeds=succeeds
    )


def test_instruments_targets_and_gates_them():
    shell("cmake", "--install", BUILD_TREE, "--prefix", "installed")
    Path("installed").rename("moved")
    source = Path("source")
    source.mkdir()
    steps, main = SOURCE.split("int main")
    main = f"#include <stdio.h>\n#include <stdlib.h>\nvoid churn(long);\nint main{main}"
    files = {
        "CMakeLists.txt": PROJECT,
        ".profgate.yml": "version: 1\n",
        "old.c": SOURCE,
        "steps.c": steps,
        "main.c": main,
    }
    for name, text in files.items():
        (source / name).write_text(text)
    shell("cmake", "-S", source, "-B", "the build", f"-DCMAKE_PREFIX_PATH={Path('moved').resolve()}")

    shell("cmake", "--build", "the build", "--target", "stored_baseline")
    assert {f["name"]: f["calls"] for f in as_json("show", source / "baseline.snapshot")["functions"]}[
        "step"
    ] == 2000
    assert "source/.profgate.yml" in ctest("stored")

    (source / "steps.c").write_text(steps.replace("EXTRA 0", "EXTRA 20"))
    commands = shell("cmake", "--build", "the build", "--verbose")
    assert "-fprofile-update=atomic" in commands and "-pg" in commands
    assert "churn" in ctest("stored", succeeds=False)
    ctest("same")
    report = ctest("plain", succeeds=False)
    assert "instructions" in report and "churn" in report
    assert "churn" in ctest("slower", succeeds=False)
    assert Path("the build/slower.json").exists()
