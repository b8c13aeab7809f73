"""FD-GAN (Ge et al., NeurIPS 2018), the generative augmentation that Table A2 sets against TGA."""
