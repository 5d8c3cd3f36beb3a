"""From one row a fill to one row a method and mask band."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from unhole.evaluation import statistics

ALL = "all"
FACTS = ("method", "picture", "band", "hole")  # of a row; the rest are scores


def summarise(rows: list[dict[str, Any]], features: Mapping[str | None, list[np.ndarray]]) -> list[dict[str, Any]]:
    """`against_first` is the mean difference from the first method on the same cases, which tells far more."""
    methods = list(dict.fromkeys(row["method"] for row in rows))
    names = [name for name in rows[0] if name not in FACTS]
    table = np.array([[row[name] for name in names] for row in rows]).reshape(-1, len(methods), len(names))
    bands = np.array([row["band"] for row in rows[:: len(methods)]])
    vectors = {owner: np.array(values) for owner, values in features.items()}
    summary = []
    for band in [ALL, *sorted(set(bands.tolist()))]:
        chosen = (bands == band) | (band == ALL)
        for index, method in enumerate(methods):
            ours = table[chosen, index]
            scores: dict[str, Any] = dict(zip(names, statistics.means(ours), strict=True))
            gaps = dict(zip(names, statistics.means(ours - table[chosen, 0]), strict=True)) if index else {}
            for part, name in enumerate(("fid", "fid_hole") if vectors else ()):
                scores[name] = statistics.fid(vectors[method][chosen, part], vectors[None][chosen, part])
            entry = {"method": method, "band": band, "count": len(ours)}
            for key, estimates in (("scores", scores), ("against_first", gaps)):
                entry[key] = {name: estimate._asdict() for name, estimate in estimates.items() if estimate}
            summary.append(entry)
    return summary
