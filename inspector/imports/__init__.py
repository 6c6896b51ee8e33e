"""Imports spreadsheets of sites and permits, and of past inspections."""
