"""The public calls, and the steps of theirs that the other interfaces share."""

from unhole.api.filling import inpaint, inpaint_file, list_methods, repair_edges
from unhole.api.finding import find_mask, find_scratches, find_text, mask_file
from unhole.api.folders import process_folder
from unhole.api.jobs import colorize, colorize_file, extend, extend_file, restore, restore_file
from unhole.tasks.remove import PathLike, fill_picture, read_marks

__all__ = [
    "PathLike",
    "colorize",
    "colorize_file",
    "extend",
    "extend_file",
    "fill_picture",
    "find_mask",
    "find_scratches",
    "find_text",
    "inpaint",
    "inpaint_file",
    "list_methods",
    "mask_file",
    "process_folder",
    "read_marks",
    "repair_edges",
    "restore",
    "restore_file",
]
