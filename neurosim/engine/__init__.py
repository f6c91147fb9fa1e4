"""The mathematics: arrays in, arrays out.

Read `network.py` first (the two passes), then `layers/dense.py`, `activations.py`, `losses.py` and
`optimizers.py`. `trainer.py` takes them through the batches that `batches.py` draws from one of
the `example_sources.py`.

Values stand in columns: an array has a row a unit and a column an example. Several networks of
one shape can share every call, stacked on one more axis in front. Results go into arrays that
exist already (`out=`): for a small network, making an array costs more than the arithmetic.
"""
