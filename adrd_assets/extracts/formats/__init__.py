"""The formats that are recognised from the files. To add one, declare its feeds and list it here."""

from dataclasses import replace

from adrd_assets.extracts.formats import fhir, meds, mimic, native, omop, pcornet, synthea

FORMATS = {
    "native": native.FEEDS,
    "OMOP": omop.FEEDS,
    "PCORnet": pcornet.FEEDS,
    "FHIR": fhir.FEEDS,
    "MIMIC": mimic.FEEDS,
    "Synthea": synthea.FEEDS,
    "MEDS": meds.FEEDS,
}
FEEDS = [replace(feed, format=name) for name, feeds in FORMATS.items() for feed in feeds]
