"""Every setting that a user can change, described once. Start at `setting.py`."""
