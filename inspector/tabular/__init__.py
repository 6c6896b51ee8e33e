"""Reads a table from any text file or workbook, with each guess open to the person's choice."""
