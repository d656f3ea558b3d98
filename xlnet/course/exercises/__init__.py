"""The parts of `assign`: from a spec and a roster to each student's numbers and workbook."""
