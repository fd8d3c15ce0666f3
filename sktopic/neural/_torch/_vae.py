"""The variational autoencoder, and inference with a trained one."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn

from sktopic._utils.memory import FLOATS_AT_ONCE
from sktopic._utils.progress import progress_bar
from sktopic._utils.threads import Team
from sktopic.neural._design import Design, Inputs, Weights
from sktopic.neural._torch._batches import Batch
from sktopic.neural._torch._decoders import DECODERS, LinkHead
from sktopic.neural._torch._encoder import Encoder, Prior
from sktopic.neural._torch._layers import Workshop


class VAE(nn.Module):
    """An encoder, a prior and a decoder."""

    def __init__(self, design: Design, shop: Workshop) -> None:
        super().__init__()
        self.shop = shop
        self.encoder = Encoder(design, shop)
        self.prior = Prior(design.n_topics)
        self.decoder = DECODERS[design.decoder](design, shop)
        self.links = LinkHead(design, shop) if design.predicts_links else None

    def forward(self, batch: Batch) -> Tensor:
        """Return the negative ELBO for each document. Only training samples the latent."""
        mean, log_variance = self.encoder(batch)
        latent, own = mean, slice(len(batch))
        if self.training:
            latent = mean + self.shop.normal(mean) * (0.5 * log_variance).exp()
        # Neighbours count for the links alone, or a hub would outweigh the corpus.
        likelihood = (self.decoder(latent[own], batch) * batch.counts).sum()
        loss = self.prior(mean[own], log_variance[own]).sum() - likelihood
        if self.links is not None and batch.pairs is not None:
            loss = loss + self.shop.link_weight * self.links.loss(latent.softmax(dim=1), batch)
        return loss / len(batch)

    def export(self) -> Weights:
        """Return the weights as arrays, which load on any machine."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}


class Fitted:
    """A trained VAE on the CPU, in double precision."""

    def __init__(self, design: Design, weights: Weights) -> None:
        self.design, self._weights = design, weights
        self._vae = VAE(design, Workshop(Team(1))).eval()

    def part(self, name: str) -> Any:
        """Return the encoder, the decoder or the links; each is loaded when first needed."""
        module = self._vae.get_submodule(name)
        if next(module.parameters()).is_meta:
            keys = module.state_dict()
            state = {k: torch.from_numpy(self._weights[f"{name}.{k}"].astype(float)) for k in keys}
            module.load_state_dict(state, assign=True)
        return module.requires_grad_(False)

    def latents(self, inputs: Inputs, verbose: bool = False) -> NDArray[np.float64]:
        """Return each posterior's mean; for a blank document, the prior's."""
        means = np.empty((len(inputs), self.design.n_topics))
        step = max(1, FLOATS_AT_ONCE // max(self.design.n_neurons, 2 * self.design.n_topics, 512))
        with progress_bar(len(means), "Inferring", "document", verbose) as bar:
            for start in range(0, len(means), step):
                batch = Batch.of(inputs.take(slice(start, start + step)), dtype=torch.float64)
                # The last digits depend on the batch's size, and are rounded away.
                means[start : start + step] = self.part("encoder")(batch)[0].float().numpy()
                bar.update(len(batch))
        means[inputs.blank] = self._weights["prior.mean"]
        return means

    def log_probabilities(self, seen: Inputs, held_out: sparse.coo_array) -> NDArray[np.float64]:
        """Return the decoder's log-probability of each entry, which are sorted by row."""
        latents, asked = torch.from_numpy(self.latents(seen)), replace(seen, bags=held_out.tocsr())
        step = max(1, FLOATS_AT_ONCE // self.design.n_words)
        parts = (slice(start, start + step) for start in range(0, len(seen), step))
        found = [self.part("decoder")(latents[rows], Batch.of(asked.take(rows))) for rows in parts]
        return torch.cat(found).numpy()

    def link_logits(
        self, left: NDArray[np.float64], right: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Return the log-odds of a link, row by row."""
        step = max(1, FLOATS_AT_ONCE // self.design.n_neurons)
        sides = (
            side.split(step)
            for side in torch.broadcast_tensors(torch.tensor(left), torch.tensor(right))
        )
        return torch.cat(list(map(self.part("links"), *sides))).numpy()

    def topic_logits(self) -> NDArray[np.float64]:
        """Return topics × words."""
        return self.part("decoder").topic_logits().numpy().T
