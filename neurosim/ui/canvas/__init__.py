"""The picture of the network, on which it is also edited."""
