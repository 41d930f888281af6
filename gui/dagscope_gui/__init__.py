"""The DAGscope window."""

import gc

# For the window, its workers and the commands alike. With the usual thresholds, big imports and a
# big graph's figures cause many collections, and long ones.
gc.set_threshold(20_000, 2, 50)
