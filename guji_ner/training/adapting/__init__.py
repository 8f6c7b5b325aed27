"""Adapting a trained tagger to a user's corrections, without losing what it knew.

adaptation.py has `adapt`. known.py reads what a person has said in the files, and preparation.py
settles the settings. start.py opens the model and gives it any new types. learning.py has the
examples and the loss, which also holds the model to its earlier answers on other text. retreat.py
takes back the part of the change that the corrections do not need, and before_and_after.py says
whether the model did better.
"""
