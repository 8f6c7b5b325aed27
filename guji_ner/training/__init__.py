"""Fine-tuning a backbone.

fine_tuning.py has `train`, which makes a `Plan` (plan.py) from the settings and the corpora, cut
into windows (data.py). A `TrainingRun` (training_run.py) then takes a Trainer (trainer.py) from an
empty folder to a saved model. adapting/ goes on from a trained tagger instead.
"""
