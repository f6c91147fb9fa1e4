"""Documents to read or print: step tables and reports, as HTML, PDF and LaTeX."""
