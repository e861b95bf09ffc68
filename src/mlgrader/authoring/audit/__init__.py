"""Proving that graders accept right answers, reject wrong ones and leak nothing."""
