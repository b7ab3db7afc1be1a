"""The one way to store files: a folder appears whole, under a new name, and a row then names it."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import transaction
from filelock import FileLock, Timeout

from analysis.errors import InputError
from modelzoo.models.named import Named

ANY_TOKEN = "[0-9a-f]" * 8


def locate(folder: str) -> Path:
    return settings.PIXELJURY_HOME / folder


@contextmanager
def exclusively(model: type[Named], name: str) -> Iterator[None]:
    """Be the only process that writes the record of this name. A dead process holds nothing."""
    kind = model._meta.verbose_name
    model.check_name(name)
    lock = FileLock(locate("locks") / f"{kind}-{name.lower()}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another command is working on the {kind} {name!r} now.") from None
    try:
        # Only a process that was killed leaves a draft.
        for draft in locate(f"{kind}s").glob(f".{name}-{ANY_TOKEN}"):
            shutil.rmtree(draft, ignore_errors=True)
        yield
    finally:
        lock.release()


def store_folder(prefix: str, write: Callable[[Path], None], record: Callable[[str], None]) -> None:
    """Have `write` fill a new folder, then have `record` name it in the database.

    If either fails, neither files nor rows are left.
    """
    folder = f"{prefix}-{secrets.token_hex(4)}"
    draft = locate(folder).with_name(f".{locate(folder).name}")
    draft.mkdir(parents=True)
    try:
        write(draft)
        _flush_to_disk(draft)
        draft.rename(locate(folder))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    with transaction.atomic():
        try:
            record(folder)
        except BaseException:
            remove_folder(folder)
            raise


def remove_folder(folder: str) -> None:
    shutil.rmtree(locate(folder), ignore_errors=True)


def _flush_to_disk(folder: Path) -> None:
    # Otherwise a power cut could leave a committed row that names empty files.
    for path in folder.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
