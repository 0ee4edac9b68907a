"""A model: its file, its scorer, and how it is trained and corrected."""
