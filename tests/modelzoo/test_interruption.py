import signal

import pytest

from tests.support.installation import wait_until
from tests.support.sources import write_mnist

STEPS = 150


def command(name):
    options = f"--dataset rgb-occluded --model 2-gan-rel --steps {STEPS} --set checkpoint_every=20"
    return "train_model", name, *options.split()


def final_tensors(installation, name):
    files = installation.home.glob(f"runs/{name}/step-{STEPS:08d}-*/*.safetensors")
    return {path.name: path.read_bytes() for path in files}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_stopped_run_resumes_to_the_same_bits(installation, digits, stop):
    mnist = write_mnist(installation.folder / "mnist", digits)
    installation.run(
        "prepare_dataset", "rgb-occluded", "--mnist", mnist, "--size", 16, "--count", 200
    )
    unbroken = installation.start(*command("unbroken"))
    process = installation.start(*command("broken"))
    wait_until(lambda: list(installation.home.glob("runs/broken/step-00000040-*")))
    process.send_signal(stop)
    assert process.wait(60) != 0
    assert "Traceback" not in process.log.read_text()
    assert not final_tensors(installation, "broken")

    assert "resumed at step" in installation.run(*command("broken"))

    assert unbroken.wait(120) == 0
    assert final_tensors(installation, "broken") == final_tensors(installation, "unbroken") != {}
