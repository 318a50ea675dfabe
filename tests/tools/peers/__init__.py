"""Other engines behind one interface, so that `compare.py` can time them on `.shape` files."""
