"""The DAGscope window."""

import gc

# For the window, its workers and the commands alike. At the usual 700, big imports and a big
# graph's figures cause many long collections.
gc.set_threshold(20_000)
