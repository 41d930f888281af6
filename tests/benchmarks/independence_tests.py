"""False alarms, power and speed of each independence test: python independence_tests.py"""

import numpy as np
from measuring import heading, row, times

from dagscope import independence_test
from simulated_tables import CASES, p_values, simulate

RUNS = 2_000


def milliseconds(test, family, random):
    table = simulate(family, 10_000, 0, random)
    return 1000 * min(times(independence_test, table, "x", "y", table.columns[2:], test, runs=3))


def main():
    columns = "Alarms at 0.01", "At 0.05", "Power at 0.05", "ms on 10,000 rows"
    heading("Independence tests", "Test", "Data", "Rows", *columns)
    for test, family, rows in CASES:
        random = np.random.default_rng(1)
        null = p_values(test, family, rows, 0, RUNS, random)
        power = (p_values(test, family, rows, 0.3, RUNS // 10, random) < 0.05).mean()
        rates = f"{(null < 0.01).mean():.3f} | {(null < 0.05).mean():.3f} | {power:.2f}"
        time = milliseconds(test, family, random)
        row(f"`{test}`", family, f"{rows:,}", rates, f"{time:.0f}")


if __name__ == "__main__":
    main()
