"""Model names, as the paper writes them."""

import re
from dataclasses import dataclass
from typing import Self

from analysis.errors import InputError

MOST_SLOTS = 16
NAME = re.compile(r"gan|(?P<slots>[0-9]{1,3})-?gan-?(?P<stage>ind|rel)")


@dataclass(frozen=True)
class Architecture:
    slots: int = 0  # K, the number of object generators; the baseline has none
    relational: bool = False

    @classmethod
    def parse(cls, name: str) -> Self:
        """Case, dots, dashes and spaces are optional."""
        match = NAME.fullmatch(re.sub(r"(?<![0-9])[\s.]|[\s.](?![0-9])", "", name.lower()))
        if not match:
            raise InputError(
                f'There is no model {name!r}. Choose GAN, "K-GAN ind." or "K-GAN rel.", '
                'with a number for K, as in "3-GAN rel.".'
            )
        if not match["slots"]:
            return cls()
        if not 1 <= int(match["slots"]) <= MOST_SLOTS:
            raise InputError(f"There is no model {name!r}: K runs from 1 to {MOST_SLOTS}.")
        return cls(int(match["slots"]), match["stage"] == "rel")

    def __str__(self) -> str:
        return f"{self.slots}-GAN {'rel.' if self.relational else 'ind.'}" if self.slots else "GAN"
