"""Reads rain gauge files of any layout, raising a Question where one is ambiguous."""
