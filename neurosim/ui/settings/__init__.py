"""Every setting as a control, and the panels made of them."""
