"""How good are the demo's samples? Runs `demo`, or reuses it, and has the judge look at them."""

import subprocess

from benchmarks.processes import PIXELJURY

if __name__ == "__main__":
    subprocess.run([*PIXELJURY, "demo", "--no-serve"], check=True)
    for run in ("run:demo-3-gan-rel", "run:demo-gan"):
        print(f"\n{run}", flush=True)
        subprocess.run([*PIXELJURY, "judge_scenes", run], check=True)
