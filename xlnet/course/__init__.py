"""Homework. Start at `assigning` and `grading`; their parts are in `exercises` and `marking`.

What passes from one to the other is the `record` in the assignment's folder. `paper` prints it.
"""
