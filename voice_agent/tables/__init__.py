"""Tables as people save them, in CSV or xlsx, and CSV that is safe to open in a spreadsheet."""

from voice_agent.tables.cells import UNKNOWN, column_key, csv_text, read_day, read_number
from voice_agent.tables.reading import read_sheets, read_table, refuse_errors
from voice_agent.tables.sheet import Row

__all__ = [
    "UNKNOWN",
    "Row",
    "column_key",
    "csv_text",
    "read_day",
    "read_number",
    "read_sheets",
    "read_table",
    "refuse_errors",
]
