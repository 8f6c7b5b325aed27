"""Work on many files: each is read, goes through some steps, and is written.

job.py says which files go where, and runs the steps. resuming.py does the same for a slow step,
with a journal and in several processes. tagging.py is that step for `guji-ner tag`.
"""
