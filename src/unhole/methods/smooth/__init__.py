"""Fills that continue the rim smoothly."""
