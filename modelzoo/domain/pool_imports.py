"""Freeze a pool from anyone's folder or zip of images."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from analysis.errors import InputError
from modelzoo.domain.pools import MOST_IMAGES, Entry, freeze_pool
from modelzoo.domain.samples import LAYERS_FOLDER
from modelzoo.image_files import FORMATS, SUFFIXES, read_image
from modelzoo.models import Pool

MOST_FILES = 5 * MOST_IMAGES
LARGEST_FILE_BYTES = 500_000_000

Opener = Callable[[], IO[bytes]]


def import_pool(name: str, path: Path) -> tuple[Pool, list[str]]:
    """Return the pool, and the names of the files that were left out."""
    with _open_source(path) as listing:
        files = dict(islice(listing, MOST_FILES + 1))
        if len(files) > MOST_FILES:
            raise InputError(f"{path} holds more than {MOST_FILES:,} files.")
        images = _choose_images(files)
        if not images:
            raise InputError(f"{path} holds no images ({', '.join(FORMATS)}).")
        entries = (_read_entry(files[file], file, name) for file in images)
        pool = freeze_pool(name, "Imported images", entries, len(images))
    return pool, sorted(str(file) for file in files.keys() - images)


def _choose_images(files: Iterable[PurePosixPath]) -> list[PurePosixPath]:
    images = sorted(file for file in files if file.suffix.lower() in SUFFIXES)
    # `sample_images --layers` leaves layers beside its images. They are not a run.
    layer_folders = {image.parent / LAYERS_FOLDER for image in images}
    return [image for image in images if image.parent not in layer_folders]


def _read_entry(opener: Opener, file: PurePosixPath, pool_name: str) -> Entry:
    try:
        with opener() as stream:
            image = read_image(stream, str(file))
    # zipfile raises RuntimeError for a password or an unknown compression method.
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{file} cannot be unpacked: {error}") from error
    return Entry(image, run=str(file.parent) if file.parent.name else pool_name, name=str(file))


@contextmanager
def _open_source(path: Path) -> Iterator[Iterator[tuple[PurePosixPath, Opener]]]:
    if path.is_dir():
        yield _list_folder(path)
    elif not path.exists():
        raise InputError(f"There is no folder or zip file {path}.")
    else:
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is neither a folder nor an intact zip file.") from error
        with archive:
            yield _list_zip(archive)


def _list_folder(root: Path) -> Iterator[tuple[PurePosixPath, Opener]]:
    def refuse(error: OSError) -> None:
        raise error

    seen: set[Path] = set()
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        # Links to runs kept elsewhere are followed, but each folder counts once.
        real = Path(folder).resolve()
        subfolders[:] = sorted(n for n in subfolders if real not in seen and not _is_hidden(n))
        for path in (Path(folder, n) for n in names if real not in seen and not _is_hidden(n)):
            name = os.fsencode(path.relative_to(root).as_posix()).decode(errors="backslashreplace")
            yield PurePosixPath(name), partial(io.FileIO, path)
        seen.add(real)


def _list_zip(archive: zipfile.ZipFile) -> Iterator[tuple[PurePosixPath, Opener]]:
    # Members are only ever read as streams, so their names cannot place a file anywhere.
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        file = PurePosixPath(name)
        if name.endswith("/") or any(map(_is_hidden, file.parts)):
            continue
        if file.suffix.lower() in SUFFIXES and member.file_size > LARGEST_FILE_BYTES:
            raise InputError(f"{file} unpacks to more than {LARGEST_FILE_BYTES:,} bytes.")
        yield file, partial(archive.open, member)


def _is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name != "..")
