"""The saved folder: tokenizer, model card, loading and upload."""
