"""Reading the dates of a text, and finding their days."""
