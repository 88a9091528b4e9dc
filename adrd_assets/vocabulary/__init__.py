"""Diagnosis codes and names: normalisation, crosswalks, descriptions and code lists."""
