"""A lesson as homework: handing it out, reading the hand-ins and marking them."""
