"""An assignment on paper: an exam with room for working, and its worked solution."""
