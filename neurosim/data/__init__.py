"""Examples: reading them, splitting them into sets, and encoding them for a network.

`base.Data` lists the questions that every kind of data answers. Each kind has a folder: `table`,
`pictures`, `sentences`, `series` and `text`. Only `kinds` knows them all.

An example goes this way: `importing` or `datasets` makes `Data`; `split` gives each row its set;
an `encoder` is fitted on the training rows; and `examples` holds the result for training.
"""
