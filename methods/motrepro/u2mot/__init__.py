"""U2MOT (Liu et al., ICCV 2023): learning embeddings from boxes without identities."""
