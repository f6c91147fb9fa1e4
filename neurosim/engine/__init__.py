"""The mathematics: arrays in, arrays out.

Read `network.py` first (the two passes), then `layers/dense.py`, `activations.py`, `losses.py` and
`optimizers.py`. `learner.py` takes them through batches and epochs.

Values stand in columns: an array has a row a unit and a column an example. Several networks of
one shape can share every call, stacked on one more axis in front. Results go into arrays that
exist already (`out=`): for a small network, making an array costs more than the arithmetic.
"""
