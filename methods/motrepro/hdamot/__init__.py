"""Our reconstruction of HD-AMOT (Li et al., ICCV 2023): learning which frames of a video to label."""
