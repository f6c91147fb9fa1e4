"""Tables: reading, column kinds, encoding, generators, splits, augmentation."""
