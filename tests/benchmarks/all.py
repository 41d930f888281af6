"""Every speed benchmark in turn. Usage: python tests/benchmarks/all.py SHARED [NAME...]

SHARED has the workloads (`bench/`) and the networks (`conformance/`). The peers come with the
`bench` extra. Nothing else should run meanwhile.
"""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

shared = Path(sys.argv[1])
networks = shared / "conformance" / "statistics" / "data" / "networks"
ARGUMENTS = {
    "features": ["5"],
    "editor": [],
    "formats": [],
    "graph_queries": [shared],
    "views": [shared],
    "identification": [],
    "edit_to_answer": [],
    "separation_tab": [],
    "tables": [],
    "tables_window": [],
    "discovery_speed": [shared],
    "discovery_window": [shared],
    "constraints": ["speed"],
    "inequalities": ["0"],
    "networks": [networks],
    "model_tab": [networks / "alarm.bif.gz"],
    "estimation_speed": [],
    "hidden_causes": ["speed"],
}

failed = False
for name in sys.argv[2:] or ARGUMENTS:
    print(f"\n## {name}\n", flush=True)
    script, start = Path(__file__).with_name(f"{name}.py"), perf_counter()
    failed |= subprocess.call([sys.executable, script, *ARGUMENTS[name]]) != 0
    print(f"({perf_counter() - start:.0f} s)", flush=True)
sys.exit(failed)
