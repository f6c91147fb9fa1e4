"""The two places that know all the kinds of data: the keys of a file, and changes of kind."""
