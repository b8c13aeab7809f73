"""The whole network: a backbone and a neck under a YOLOX or CenterNet head, with a ReID head beside it."""
