"""From what the user asks for to a problem that fits in a workbook."""
