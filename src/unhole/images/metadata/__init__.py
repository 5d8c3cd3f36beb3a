"""What a file says about its picture."""

from dataclasses import dataclass


@dataclass
class Metadata:
    orientation: int = 1


def clean_info(info: dict) -> dict:
    return {key: value for key, value in info.items() if key not in ("exif", "xmp", "photoshop")}
