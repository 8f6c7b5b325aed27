"""The document type, and one reader and writer for each format."""
