"""Run `rocmbuild bench`. It is mounted into images, so it is in no digest and serves older ones."""
