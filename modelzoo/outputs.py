"""Writing into a folder that the user chose."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis.errors import InputError


@contextmanager
def output_folder(out: Path) -> Iterator[Path]:
    """Yield a scratch folder whose contents move into `out` only if the block succeeds."""
    nearest = next(path for path in (out.absolute(), *out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write into {out}: {nearest} is a file, not a folder.")
    with tempfile.TemporaryDirectory(dir=nearest, prefix=".pixeljury-") as scratch:
        yield Path(scratch)
        out.mkdir(parents=True, exist_ok=True)
        for path in list(Path(scratch).iterdir()):
            path.replace(out / path.name)
