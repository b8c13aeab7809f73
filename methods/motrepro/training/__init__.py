"""Training a whole network, for either paper: its data, its augmentation, and a loop that resumes."""
