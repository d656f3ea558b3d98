"""What a workbook computes, apart from where it stands."""
