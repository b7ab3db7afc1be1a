"""Random secrets that are made on first use and kept in a file."""

import secrets
import tempfile
from pathlib import Path

from filelock import FileLock


def stored_secret(path: Path, random_bytes: int) -> str:
    """Read the secret at `path`, first making it, readable by its owner alone, if need be."""
    if not path.exists():
        with FileLock(path.parent / "secrets.lock"):
            if not path.exists():
                with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
                    draft.write(secrets.token_urlsafe(random_bytes) + "\n")
                Path(draft.name).replace(path)
    return path.read_text().strip()
