"""The pages that describe one clustering, whatever its view."""
