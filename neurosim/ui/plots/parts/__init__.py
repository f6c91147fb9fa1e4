"""The pieces that several plots share: base views, axes, legends, colours and editing tools."""
