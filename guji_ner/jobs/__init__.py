"""Work on many files: each is read, goes through some steps, and is written.

job.py runs the steps, and targets.py says where each result goes. inputs.py and standard_input.py
read the documents, which parts.py cuts into parts and shards. resuming.py runs a slow step with a
journal and in several processes, and tag_step.py is that step for `guji-ner tag`.
"""
