"""The local page on which clinicians label sentences and sections."""
