"""The formats that are recognised from the files. To add one, declare its feeds and list it here."""

from dataclasses import replace

from adrd_assets.extracts.formats import native

FORMATS = {"native": native.FEEDS}
FEEDS = [replace(feed, format=name) for name, feeds in FORMATS.items() for feed in feeds]
