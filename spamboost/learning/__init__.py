"""The mathematics. It knows nothing of mail, files or the command line."""
