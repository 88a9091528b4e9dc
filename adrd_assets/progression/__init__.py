"""Pathways from mild cognitive impairment to Alzheimer's disease (Xu et al., AMIA 2023)."""
