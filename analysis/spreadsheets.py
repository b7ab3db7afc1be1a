"""Tables as CSV that is safe to open in a spreadsheet."""

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
# Text that starts with an apostrophe gets one too, so that the escape can be undone.
NEEDS_APOSTROPHE = r"^(?=\s*[=+\-@]|[\t\r'])"
DECIMALS = 6


def to_csv(table: pd.DataFrame) -> bytes:
    cells = table.round(DECIMALS)
    for name, column in table.items():
        if is_bool_dtype(column):
            cells[name] = column.map({True: "true", False: "false"})
        elif not is_numeric_dtype(column):
            cells[name] = column.astype(object).str.replace(NEEDS_APOSTROPHE, "'", regex=True)
    return cells.to_csv(index=False, lineterminator="\r\n").encode()
