"""The backbone, the neck, their cached maps, and the ReID heads."""
