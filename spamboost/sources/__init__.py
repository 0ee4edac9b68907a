"""Where messages come from: tables, files, mbox, Maildir."""
