"""Who enters each analysis, with every exclusion counted."""
