"""How often each 95% interval holds the truth. Usage: estimation_coverage.py [SAMPLES [WORD]]"""

import sys

import numpy as np
from measuring import heading, row

from estimation_models import MODELS, by_method

if __name__ == "__main__":
    samples = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    heading("Coverage", "model", "method", "rows", "truth", "median", "covered")
    for name, model in MODELS.items():
        if not all(word in name for word in sys.argv[2:]):
            continue
        truth = model.truth()
        found = [e for seed in range(samples) if (e := by_method(model, model.sample(seed + 1)))]
        covered = np.mean([each.interval[0] <= truth <= each.interval[1] for each in found])
        median = np.median([each.estimate for each in found])
        some = f" of the {len(found)} that offer it" * (len(found) < samples)
        row(name, model.method, model.rows, f"{truth:.3f}", f"{median:.3f}", f"{covered:.1%}{some}")
