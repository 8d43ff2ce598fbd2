"""Give wheels and programs the image's fixes to ROCm, for use without the image."""
