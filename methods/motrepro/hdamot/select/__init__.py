"""`motrepro select`: which of a user's frames to label next."""
