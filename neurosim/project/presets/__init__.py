"""The network and the training settings that new data gets."""
