"""Files made from a project: spreadsheets, scripts, documents to print and homework."""
