"""Figures for printed pages, drawn as SVG."""
