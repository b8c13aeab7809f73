"""Which jobs a row needs, and what each depends on."""
