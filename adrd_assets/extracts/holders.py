"""Which of a site's files hold rows of given patients."""

from collections.abc import Collection
from contextlib import suppress

from adrd_assets.errors import InputError
from adrd_assets.extracts.inventory import Inventory
from adrd_assets.extracts.reader import Reader
from adrd_assets.settings.extracts import Reading


def find_holders(
    inventory: Inventory, settings: Reading, ids: Collection[str]
) -> tuple[dict[str, set[str]], list[str]]:
    """The ids found, by file, and the files that could not be searched by patient."""
    reader = Reader(inventory, settings)
    found: dict[str, set[str]] = {}
    searched = set()
    for source in [source for source in inventory.sources if source.feed]:
        with suppress(InputError):
            for _, batch in reader.batches([source]):
                held = batch["patient_id"]
                found.setdefault(source.sheet.label, set()).update(held.filter(held.is_in(list(ids))))
            searched.add(source.sheet.label)
    others = {*inventory.unread, *(sheet.label for sheet in inventory.sheets)} - searched
    return {label: held for label, held in sorted(found.items()) if held}, sorted(others)
