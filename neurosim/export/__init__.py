"""Spreadsheets, code, and pages and worksheets as HTML and SVG."""
