"""Why a row is left out, and what fixes it."""

TOO_MANY_CELLS = "more cells than the header has"
NOT_JSON = "not a JSON resource"
STRAY = "not a row of data"
NO_VALUE = "a required cell is empty"
NO_CONTENT = "nothing recorded"
BAD_DATE = "unreadable date"
BAD_NUMBER = "unreadable number"
OUT_OF_RANGE = "impossible value"
VALUE_ONLY = "unreadable optional value; the row is kept without it"
BAD_SEX = "unknown code for sex"
DAMAGED_ID = "id rounded by a spreadsheet"
DAMAGED_CODE = "code destroyed by a spreadsheet"
CONFLICT = "id repeated with other values"
NEAR_ORPHAN = "patient id spelled otherwise in the patients table"
ORPHAN = "patient not in the patients table"
NO_SCAN = "scan not in the mri_scans table"
NOT_TEXT = "attachment is not text"
RETRACTED = "marked as an error or ruled out"

FIXES = {
    TOO_MANY_CELLS: "Put quotation marks around cells that hold the separator",
    NOT_JSON: "Export one whole JSON resource a line",
    STRAY: "Remove lines that are not data, and put quotation marks around cells that hold line breaks",
    NO_VALUE: "Fill it in",
    BAD_DATE: "Write dates as YYYY-MM-DD, or set date_format under extracts.tables in study.yaml",
    BAD_NUMBER: "Write a plain number; for one such as 1,234 set extracts.decimal in study.yaml",
    VALUE_ONLY: "Correct it, or leave the cell empty",
    OUT_OF_RANGE: "Correct it, or leave the cell empty",
    BAD_SEX: "Write female or male, or list your codes in study.yaml under extracts.tables.patients.values.sex",
    DAMAGED_ID: "Export the file again with ids as text, and do not save it from a spreadsheet",
    DAMAGED_CODE: "Export the file again with codes as text, and do not save it from a spreadsheet",
    CONFLICT: "Give each row an id of its own, or put newer rows in a later extract",
    NEAR_ORPHAN: "Export both files with the same letter case and leading zeros",
    ORPHAN: "Add these patients to the patients table",
}

HARMLESS = (NO_CONTENT, NO_SCAN, NOT_TEXT, RETRACTED)
"""These rows were read correctly and hold nothing to use, so no number of them refuses an extract."""
