"""A checkpoint is a folder: a description, the generator, figures, and the state to resume from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file

from analysis.errors import InputError
from modelzoo.learning.budget import Position
from modelzoo.learning.gans.blueprint import Blueprint
from modelzoo.learning.gans.figures import write_figures
from modelzoo.learning.gans.generator import Generator
from modelzoo.learning.gans.networks import build_generator
from modelzoo.learning.gans.trainer import Trainer
from modelzoo.learning.tensor_files import tensor_bytes

FORMAT_VERSION = 1
DESCRIPTION = "checkpoint.json"
GENERATOR = "generator.safetensors"
RESUME_STATE = "trainer.safetensors"


def write_checkpoint(folder: Path, trainer: Trainer, position: Position) -> None:
    description = {
        "format_version": FORMAT_VERSION,
        **trainer.blueprint.to_json(),
        "step": position.step,
        "seconds": position.seconds,
    }
    (folder / GENERATOR).write_bytes(tensor_bytes(trainer.average.state_dict()))
    (folder / RESUME_STATE).write_bytes(tensor_bytes(trainer.tensors()))
    write_figures(folder, trainer.average)
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")


def drop_resume_state(folder: Path) -> None:
    (folder / RESUME_STATE).unlink(missing_ok=True)


def load_generator(folder: Path) -> Generator:
    with _opened(folder) as description:
        generator = build_generator(Blueprint.from_json(description))
        generator.load_state_dict(load_file(folder / GENERATOR))
        return generator.eval()


def resume(folder: Path, trainer: Trainer) -> Position:
    with _opened(folder) as description:
        trainer.restore(load_file(folder / RESUME_STATE))
        return Position(description["step"], description["seconds"])


@contextmanager
def _opened(folder: Path) -> Iterator[dict[str, Any]]:
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"The checkpoint {folder} has format {description['format_version']}, and this "
                f"PixelJury reads up to format {FORMAT_VERSION}. Upgrade to open it."
            )
        yield description
    except (json.JSONDecodeError, KeyError, SafetensorError, FileNotFoundError) as error:
        raise InputError(f"The checkpoint {folder} is damaged: {error}") from error
