"""The editor's documents: their pixels, marks and history. The page only shows them and asks for changes."""
