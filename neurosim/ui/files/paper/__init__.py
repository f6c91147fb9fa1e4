"""Setting a sheet of blocks on pages with Qt, for a PDF or for a preview."""
