"""Readers, splits and the drawn videos."""
