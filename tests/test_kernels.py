import os
import subprocess
import sys

import numba
import pytest

from unhole import kernels

LOOP = """
import sys
import numpy as np
from unhole import kernels

if sys.argv[1] == "newer":
    kernels.TRIED = 0, 0

@kernels.kernel
def doubled(values):
    result = np.empty_like(values)
    for i in range(len(values)):
        result[i] = 2 * values[i]
    return result

print(doubled(np.arange(3)).sum(), sum(doubled.stats.cache_hits.values()), "numba.np.linalg" in sys.modules)
"""


def test_a_second_process_reuses_the_machine_code(tmp_path):
    (script := tmp_path / "loop.py").write_text(LOOP)

    def run(version):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, script, version], env=environment, text=True).split()

    assert run("tried")[:2] == ["6", "0"]
    assert run("newer") == ["6", "1", "True"]
    if numba.version_info.short > kernels.TRIED:
        pytest.skip("try the quick way of loading with this Numba, and raise kernels.TRIED")
    assert run("tried") == ["6", "1", "False"]  # and without importing the compiler's libraries
