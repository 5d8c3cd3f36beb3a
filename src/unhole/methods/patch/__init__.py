"""Fills that copy known patches."""
