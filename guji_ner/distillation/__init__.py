"""A small student, taught by a trained tagger.

distilling.py has `distill`, and lessons.py prepares the text. The teacher (teacher.py) gives each
character a probability for each tag, and a new student (student.py) learns those (soft_labels.py).
"""
