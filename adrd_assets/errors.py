"""The two exceptions whose text may be shown. Neither ever quotes a patient's data."""


class InputError(Exception):
    """Bad input or settings. The message names the file, column, row number and fix; the CLI exits 2."""


class Unavailable(Exception):
    """The data do not allow an analysis. Its tables are left empty, and the report gives this reason."""
