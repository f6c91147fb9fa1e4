"""What every printed document is made of: a sheet of blocks, and the page that it is set on."""
