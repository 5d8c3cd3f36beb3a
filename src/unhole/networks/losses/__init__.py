"""Losses that networks share."""
