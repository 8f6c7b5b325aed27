"""The commands: flags in, one call, result out.

Each is a module with `configure`, which declares its flags, and `run`. Its docstring is its help.
What needs torch is imported inside `run`, so that the other commands start at once.
"""
