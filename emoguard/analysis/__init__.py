"""Work on a whole file of chat: evaluating, mining and triage. None of it needs torch."""
