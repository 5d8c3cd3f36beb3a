"""Load and run other people's PyTorch models from the Hugging Face hub. Needs the select extra."""

import contextlib
import functools
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from huggingface_hub import try_to_load_from_cache
from llvmlite.binding import get_host_cpu_features
from transformers.utils import logging

from unhole import threads
from unhole.errors import UnholeError
from unhole.pixels import resize

MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


@contextlib.contextmanager
def loading(model: str, purpose: str) -> Iterator[bool]:
    """Gives whether the model is in the cache, from which it must load without asking the hub anything."""
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    try:
        if cached := _is_cached(model):
            logging.disable_progress_bar()
        logging.set_verbosity_error()
        yield cached
    except (OSError, ValueError) as error:
        raise UnholeError(f"Cannot load {model}, the model that {purpose}: {error}") from error
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


@contextlib.contextmanager
def quickly() -> Iterator[None]:
    """In bfloat16 where the processor has it, which halves the time."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads.count())
    try:
        with torch.autocast("cpu", torch.bfloat16, enabled=_has_bfloat16()):
            yield
    finally:
        torch.set_num_threads(before)


def as_batch(rgb: np.ndarray, shape: tuple[int, int]) -> torch.Tensor:
    """As networks trained on ImageNet take a picture. Transformers' own processors need torchvision."""
    shrinks = rgb.shape[0] * rgb.shape[1] > shape[0] * shape[1]
    values = (resize(rgb, shape, cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR) / np.float32(255) - MEAN) / DEVIATION
    return torch.from_numpy(values)[None].permute(0, 3, 1, 2)


def _is_cached(model: str) -> bool:
    with contextlib.suppress(ValueError):  # a folder's path is no name
        return all(isinstance(try_to_load_from_cache(model, f), str) for f in ("config.json", "model.safetensors"))
    return False


@functools.cache
def _has_bfloat16() -> bool:
    return bool(get_host_cpu_features().get("avx512bf16"))
