"""Masks found in a picture."""
