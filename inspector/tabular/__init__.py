"""Tables as people save them: any encoding, separator or spelling of dates, or a workbook."""
