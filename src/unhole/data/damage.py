"""Draw the damage of prints and film: cracks, creases, scratches, dust and flakes, light and dark, 1 to 25 px wide."""

import cv2
import numpy as np
from numpy.random import Generator

from unhole.data.ageing import aged, mottle, paint, scanned, to_bytes

WIDEST = 25
FINE = 2  # marks are drawn this many times finer than the picture
TOUCHED = 0.2  # a pixel counts as damaged once this share of it is covered
LEAST_CONTRAST = 0.07  # fainter marks are left out: asking for them would teach a detector to guess
TILE = 160**2  # pixels for which the numbers of marks are given


def damaged(image: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """An RGB uint8 photograph as an old print with damage, or now and then with none, and the damaged pixels."""
    if rng.random() < 0.6:  # or else whatever is lit from above is taken for a real thing
        image = np.ascontiguousarray(np.rot90(image, int(rng.integers(1, 4)) if len(image) == image.shape[1] else 2))
    modern = rng.random() < 0.3
    picture = image / np.float32(255) if modern else aged(image, rng)
    cover = np.zeros(image.shape[:2], np.float32)
    for _ in range(rng.choice(4, p=(0.15, 0.4, 0.3, 0.15))):
        canvas = np.zeros(np.multiply(cover.shape, FINE), np.uint8)
        # On a sharp colour picture, a faint line is far more likely to be a whisker or a wire.
        shares = (0.35, 0.03, 0.42, 0.2, 0, 0) if modern else (0.34, 0.1, 0.12, 0.14, 0.12, 0.18)
        draw = (_cracks, _scratches, _strokes, _dust, _crease, _scuffs)[rng.choice(6, p=shares)]
        for _ in range(max(1, round(cover.size / TILE / 3))):
            draw(canvas, rng)
        layer = cv2.resize(canvas, cover.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255)
        if draw is _strokes and rng.random() < 0.3:  # as a retoucher's pencil leaves them
            layer = np.rint(layer + np.float32(0.1))
        elif draw is _strokes and rng.random() < 0.6:  # or a scanner's line of pixels
            _strokes(layer := np.zeros(cover.shape, np.uint8), rng, 1)
            layer = layer / np.float32(255)
        even, least = rng.random() < (0.8 if draw is _strokes else 0.25), 0.75 if modern else 0.2
        if draw is _crease:
            layer = _emboss(picture, layer, rng)
        elif not _lay(picture, layer, rng, even, (0.15, 0.6) if draw is _scuffs else (least, 1.6)):
            continue
        elif draw is _cracks and not even and rng.random() < 0.5:
            layer = _tear(picture, layer, rng)
        np.maximum(cover, layer, out=cover)
    if not modern or rng.random() < 0.3:
        picture, cover = scanned(picture, cover, rng)
    return to_bytes(picture), cover > TOUCHED


def _lay(picture: np.ndarray, layer: np.ndarray, rng: Generator, even: bool, opacities: tuple[float, float]) -> bool:
    """Put one layer of marks on the picture, unless it would not show. Opacities over 1 count as 1."""
    if not len(under := picture[layer > 0.4]):
        return False
    brightness = float(under.mean())
    light = rng.random() < 0.7 if 0.2 < brightness < 0.8 else brightness < 0.5
    level = 1 - 0.3 * rng.random() ** 2 if light else 0.25 * rng.random() ** 2
    tint = rng.choice([0, 1]) * rng.uniform(0, 0.25) * np.array([0, 0.3, 1]) + rng.normal(0, 0.01, 3)
    colour = (level * (1 - tint)).clip(0, 1).astype(np.float32)
    wide = bool(cv2.erode(layer, np.ones((7, 7), np.uint8)).any())  # there the emulsion is gone, and not just scuffed
    opacity = 1 - (1 - np.clip(rng.uniform(*opacities), 0 if light else 0.4, 1)) / (1 + 2 * wide)
    if opacity * np.abs(under - colour).mean() < LEAST_CONTRAST * (1 + wide):
        return False
    alpha = np.float32(opacity) * layer
    if not even:
        alpha *= (1 + np.float32(rng.uniform(0, 0.4)) * mottle(layer.shape, 1.5 * 12 ** rng.random(), rng)).clip(0.3, 1)
    paint(picture, colour, alpha)
    return True


def _tear(picture: np.ndarray, layer: np.ndarray, rng: Generator) -> np.ndarray:
    """Lift a crack's edges, which then cast a shadow and catch the light. Gives how much each pixel is touched."""
    shift, touched = rng.integers(-2, 3, 2), layer
    for level, times in ((0, 1), (1, 2))[: rng.integers(1, 3)]:
        edge = np.maximum(np.roll(layer, times * shift, (0, 1)) - touched, 0)
        strength = (rng.uniform(0.2, 0.8) + 0.25 * mottle(layer.shape, rng.uniform(2, 10), rng)).clip(0, 1)
        paint(picture, np.full(3, level, np.float32), edge * strength)
        touched = touched + edge
    return touched


def _emboss(picture: np.ndarray, layer: np.ndarray, rng: Generator) -> np.ndarray:
    """Light one side of a fold and shade the other, as a scanner's lamp does. Gives how much each pixel is touched."""
    ridge: np.ndarray = cv2.GaussianBlur(layer, (0, 0), rng.uniform(0.5, 1.3))
    ridge = ridge / max(ridge.max(), 1e-3)
    shade = np.roll(
        ridge, np.rint(rng.uniform(1.4, 3) * np.sin(rng.uniform(0, 7) + np.array([0, 1.57]))).astype(int), (0, 1)
    )
    strength = (1 + 0.35 * mottle(layer.shape, rng.uniform(8, 30), rng)).clip(0.3, 1.4)
    paint(picture, np.zeros(3, np.float32), np.float32(rng.uniform(0.08, 0.35)) * strength * shade)
    paint(picture, np.ones(3, np.float32), np.float32(rng.uniform(0.15, 0.6)) * strength * ridge)
    return np.maximum(ridge, shade) ** 1.5


def _crease(canvas: np.ndarray, rng: Generator) -> None:
    line = _walk(_place(canvas, rng), rng.uniform(30, 300), rng, rng.uniform(0.02, 0.2))
    _ribbon(canvas, line, 3 ** rng.random() ** 2, 0.3, rng)


def _cracks(canvas: np.ndarray, rng: Generator) -> None:
    """Jagged, of changing width, and branching."""
    width, roughness = _width(rng), rng.uniform(0.05, 0.5)
    for _ in range(rng.integers(1, 4 if width < 5 else 2)):
        line = _walk(_place(canvas, rng), rng.uniform(15, 260), rng, roughness)
        _ribbon(canvas, line, width, rng.uniform(0.1, 0.5), rng)
        for _ in range(rng.poisson(0.8)):
            branch = _walk(np.zeros(2), rng.uniform(8, 90), rng, roughness)
            branch += line[rng.integers(len(line))] - branch[0]
            _ribbon(canvas, branch, max(1, width * rng.uniform(0.2, 0.8)), 0.3, rng)


def _scratches(canvas: np.ndarray, rng: Generator) -> None:
    """Thin and nearly straight."""
    for _ in range(rng.integers(1, 6)):
        line = _walk(_place(canvas, rng), 8 * 40 ** rng.random(), rng, rng.uniform(0, 0.06))
        _ribbon(canvas, line, 3 ** rng.random(), rng.uniform(0, 0.3), rng)


def _scuffs(canvas: np.ndarray, rng: Generator) -> None:
    """Many short hairlines and points."""
    for _ in range(rng.integers(3, 25)):
        line = _walk(_place(canvas, rng), 2 * 14 ** rng.random(), rng, rng.uniform(0, 0.3), 1.5)
        _ribbon(canvas, line, rng.uniform(1, 1.6), 0.2, rng)


def _strokes(canvas: np.ndarray, rng: Generator, fine: int = FINE) -> None:
    """Of one width, straight or with corners."""
    for _ in range(rng.integers(1, 4)):
        middle, width = _place(canvas, rng) * FINE / fine, max(1, round(fine * _width(rng)) - 1)
        line = _walk(middle, rng.uniform(40, 400), rng, rng.choice([0, 0.15, 0.5]), rng.uniform(5, 60))
        cv2.polylines(canvas, [np.rint(fine * line).astype(np.int32)], False, 255, width)


def _dust(canvas: np.ndarray, rng: Generator) -> None:
    """Specks, flakes and curled fibres."""
    turn, largest = np.linspace(0, 2 * np.pi, 12, endpoint=False), rng.choice([2, 3, 5, WIDEST / 2])
    for _ in range(rng.integers(1, 60 / largest + 2)):
        if rng.random() < 0.15:
            _ribbon(
                canvas, _walk(_place(canvas, rng), rng.uniform(6, 45), rng, 0.1, 2, 0.4), rng.uniform(1, 2), 0.2, rng
            )
            continue
        radii = 0.8 * (largest / 0.8) ** rng.random() * np.exp(rng.normal(0, rng.choice([0, 0.25]), 12))
        outline = _place(canvas, rng) + radii[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
        cv2.fillPoly(canvas, [np.rint(FINE * outline).astype(np.int32)], 255)


def _width(rng: Generator) -> float:
    return WIDEST ** (rng.random() ** 1.4)


def _place(canvas: np.ndarray, rng: Generator) -> np.ndarray:
    return rng.random(2) * canvas.shape[::-1] / FINE


def _walk(
    middle: np.ndarray, length: float, rng: Generator, roughness: float, step: float = 3, curl: float = 0.01
) -> np.ndarray:
    """The points of a line that wavers and drifts."""
    count = max(2, int(length / step))
    drift = (rng.normal(0, roughness / 2, count) + rng.normal(0, curl) * (roughness > 0)).cumsum()
    headings = rng.uniform(0, 2 * np.pi) + drift + rng.normal(0, roughness, count)
    points = step * np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(0)
    return points + middle - points[count // 2]


def _ribbon(canvas: np.ndarray, line: np.ndarray, width: float, raggedness: float, rng: Generator) -> None:
    """A band along a line. Each side strays on its own, and the ends may taper."""
    count, places = len(line), np.arange(len(line))
    along = line[np.minimum(places + 2, count - 1)] - line[np.maximum(places - 2, 0)]
    across = along[:, ::-1] * (1, -1) / (np.hypot(*along.T)[:, None] + 1e-9)
    swell = np.interp(places, np.linspace(0, count, count // 8 + 2), rng.normal(0, raggedness, count // 8 + 2))
    taper = np.minimum(1, (np.minimum(places, places[::-1]) + 1) / rng.uniform(1, 1 + count / 3))
    halves = (width * taper * np.exp(swell + rng.normal(0, raggedness / 2, (2, count)))).clip(0.8, WIDEST) / 2 - 0.2
    outline = np.vstack([line + halves[0, :, None] * across, (line - halves[1, :, None] * across)[::-1]])
    cv2.fillPoly(canvas, [np.rint(FINE * outline).astype(np.int32)], 255)
