"""Correct fading: bring a print's darkest and lightest tones back towards black and white."""

import numpy as np

from unhole.detect.borders import inside_borders
from unhole.images import Picture
from unhole.images.tones import Tones, bands
from unhole.jobs import chroma
from unhole.pixels import LUMA
from unhole.toning import TINT, is_toned

TAILS = 0.2, 99.8  # per cent: the tones that stand for black and white
DEEPEST = 0.005  # per cent: the tone of the smallest shadow that counts, such as an eye's
BLACK, WHITE = 0.05, 0.96  # where the deepest shadow and the white go; tones beyond are squeezed, not clipped
TOE = 0.1  # the most room that is kept for the shadows between the deepest and the black
SOUND = 0.09, 0.65  # a picture that reaches these has not faded: many scenes hold no white
LIFTED = 0.09, 0.25  # fading lifts the blacks: below these a cast is more and more likely to be the scene's own colour
MOST_GAIN, MOST_CAST = 2.5, 1.35  # of contrast; and of one channel's gain over another's


def correct_fading(picture: Picture) -> bool:
    """In place. Tells whether there was any. Dyes fade at their own rates, but a toned print keeps its tone."""
    pixels, tones = picture.pixels, Tones(picture)
    if picture.colour == "cmyk":  # inks are a printer's choice
        return False
    step = 1 + int(np.sqrt(pixels[..., 0].size / 250_000))
    sample = pixels[::step, ::step]
    seen = np.isfinite(sample).all(2) & (True if picture.alpha is None else sample[..., picture.alpha] > 0)
    values = tones.read(sample).clip(0, 1)
    luma = values @ LUMA if tones.count == 3 else values[..., 0]
    if np.count_nonzero(seen := seen & inside_borders(luma)) < 64:
        return False
    values, (deepest, low, high) = values[seen], np.percentile(luma[seen], (DEEPEST, *TAILS))
    if high - low < 0.05:  # a blank
        return False
    black = BLACK + min(low - deepest, TOE)
    if tones.count == 3 and not is_toned(values, noise=TINT):
        lows, highs = np.percentile(values, TAILS, axis=0)
        if low <= SOUND[0] and lows.max() <= 2 * SOUND[0] and high >= SOUND[1]:
            return False
        spans = (highs - lows).clip((highs - lows).max() / np.interp(lows.max(), LIFTED, (1, MOST_CAST)))
        lows = np.minimum(lows, 1 - spans)
        curves = [_curve(start, start + span, black) for start, span in zip(lows, spans, strict=True)]
    elif low <= SOUND[0] and high >= SOUND[1]:
        return False
    else:
        curves = [_curve(low, high, black)]
    for rows in bands(pixels.shape):
        band = tones.read(pixels[rows])
        if len(curves) == tones.count:
            for channel, curve in enumerate(curves):
                band[..., channel] += _shift(band[..., channel], curve)
        else:
            _shift_toned(band, curves[0])
        tones.write(band, pixels[rows])
    return True


def _curve(low: float, high: float, black: float) -> np.ndarray:
    """How far each of 4096 tones moves."""
    black = min(black, low)
    span = min(max(WHITE, high) - black, MOST_GAIN * (high - low))
    start = black if span < MOST_GAIN * (high - low) else max(black, (1 - span) * low / (1 - high + low))
    toe = max(start - BLACK, 0)  # these shadows keep their contrast
    tones, moved = np.linspace(0, 1, 4096), [0, min(start - toe, low - toe), start, start + span, 1]
    return (np.interp(tones, [0, max(low - toe, 0), low, high, 1], moved) - tones).astype(np.float32)


def _shift(plane: np.ndarray, curve: np.ndarray) -> np.ndarray:
    return curve.take((plane * np.float32(len(curve) - 1) + np.float32(0.5)).astype(np.int32), mode="clip")


def _shift_toned(rgb: np.ndarray, curve: np.ndarray) -> None:
    luma, colours = chroma.split(rgb)
    rgb[...] = chroma.joined(luma + _shift(luma, curve), colours)
