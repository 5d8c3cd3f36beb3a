"""The public calls."""

from unhole.api.filling import inpaint, inpaint_file, list_methods, repair_edges
from unhole.api.finding import find_mask, find_scratches, find_text, mask_file
from unhole.api.folders import process_folder
from unhole.api.jobs import colorize, colorize_file, extend, extend_file, restore, restore_file
from unhole.api.unblending import unblend
from unhole.api.video import inpaint_frames, inpaint_video

__all__ = [
    "colorize",
    "colorize_file",
    "extend",
    "extend_file",
    "find_mask",
    "find_scratches",
    "find_text",
    "inpaint",
    "inpaint_file",
    "inpaint_frames",
    "inpaint_video",
    "list_methods",
    "mask_file",
    "process_folder",
    "repair_edges",
    "restore",
    "restore_file",
    "unblend",
]
