"""A lesson as homework: handing it out, reading the hand-ins and marking them.

The *original* is the teacher's project, which has the answer key and the markbook. A *handout* is
a student's copy, and a *hand-in* is what is read from the file that the student sends back. The
*register* is the table of the class's points and marks.

Start with `assignments.py` for handing out, and with `marker.py` for marking.
"""
