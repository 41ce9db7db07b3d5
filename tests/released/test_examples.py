"""The Python examples in the release's manual still run. That of OpenDrift calls nothing of ours."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from slickdetect.simulation import write_scene
from tests.support.service import Service, wait_for


@pytest.mark.parametrize("name", ["architecture_1", "evaluation_1", "learners_1", "learners_2", "teaching_1"])
def test_a_library_example_runs(unpacked, tmp_path, name):
    write_scene(tmp_path / "scene.tif", size=800, slicks=1)
    example = unpacked / "examples" / f"{name}.py"
    done = subprocess.run(
        [sys.executable, example], cwd=tmp_path, capture_output=True, text=True, timeout=240
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout or (tmp_path / "harbour.json").is_file()


@contextmanager
def running(code, folder, *arguments):
    """Gives the file that takes what it prints."""
    folder.mkdir()
    with (folder / "out").open("wb") as out:
        process = subprocess.Popen([sys.executable, "-uc", code, *arguments], cwd=folder, stdout=out)
    try:
        yield folder / "out"
    finally:
        process.kill()
        process.wait()


def test_the_subscribers_receive_an_alert(unpacked, tmp_path):
    """They are changed only to use the test's ports."""
    reliable, plain, standalone = (
        (unpacked / "examples" / f"{name}.py").read_text()
        for name in ("messages_1", "messages_2", "subscriber")
    )
    with Service(tmp_path) as service:
        ports = f"publish={service.publish!r}, replay={service.replay!r}"
        assert reliable.count("Subscriber(") == plain.count("tcp://127.0.0.1:5556") == 1
        with (
            running(reliable.replace("Subscriber(", f"Subscriber({ports}, "), tmp_path / "1") as first,
            running(plain.replace("tcp://127.0.0.1:5556", service.publish), tmp_path / "2") as second,
            running(standalone, tmp_path / "3", service.publish, service.replay, "cursor") as third,
        ):
            # The first two hear only what comes after they have connected.
            def all_have_heard():
                service.drop(name := f"slick-{len(service.scenes())}.tif")
                service.wait_for_state(name)
                return all(out.read_text().startswith("slick-") for out in (first, second, third))

            wait_for(all_have_heard, "every example to print an alert")
