"""The one VAE and its training. Everything here needs the ``neural`` extra."""
