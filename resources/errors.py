"""The exception that resources raise for a fault the user can mend."""


class ResourceError(Exception):
    """A model, device, server or file cannot be had. The message is safe to show; the CLI exits 2."""
