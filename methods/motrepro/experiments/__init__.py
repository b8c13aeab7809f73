"""What one job does, and which jobs a table needs."""
