"""Pencil exercises: which numbers a student works out, and how the answers are checked.

`blanks` lists the numbers of a step table that are asked for, and `checking` compares a student's
answers with the engine's. `slips` and `wrong_rules` recognise mistakes, and `credit` turns the
result into points. `variants` and `student_starts` give each student different starting weights.
"""
