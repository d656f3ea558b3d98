"""A workbook read back as it stands now, for the outputs and for training further."""
