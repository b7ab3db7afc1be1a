import re
import signal

from tests.support.simulated_rater import SimulatedRater


def stored_files(installation):
    patterns = ("datasets/*/*", "runs/*/*/*", "pools/*/*")
    return {path: path.stat().st_mtime for p in patterns for path in installation.home.glob(p)}


def test_the_demo_again_reuses_its_work_and_keeps_the_votes(installation):
    installation.serve("demo", "--minutes", 0.02)
    directions = installation.server.log.read_text()
    assert f"Log in as researcher with the password {installation.password()}" in directions
    link = re.search(r"Rate demo-comparison: (\S+)", directions)[1]
    SimulatedRater(link).start().submit(choice="right")
    installation.server.send_signal(signal.SIGINT)
    assert installation.server.wait(30) == 0
    before = stored_files(installation)

    again = installation.run("demo", "--no-serve")

    assert link[link.index("/rate/") :] in again
    assert len(before) > 200
    assert stored_files(installation) == before
    assert [row["choice"] for row in installation.export("demo-comparison")["answers"]] == ["right"]
