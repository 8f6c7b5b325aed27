"""A small student, taught by a trained tagger.

run.py has `distill`. The teacher (teacher.py) gives each character of raw text a probability for
each tag, and a new student (student.py) learns those (soft_labels.py).
"""
