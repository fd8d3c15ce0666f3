"""The autoencoder and its training. Everything here needs the ``neural`` extra."""
