"""The relational stage: each object's latent is updated in the light of the others."""

from torch import Tensor, nn


class AttentionBlock(nn.Module):
    """One head of the paper's equations 3 to 5, with the layers of its appendix B.1."""

    def __init__(self, width: int) -> None:
        super().__init__()
        head = width // 2
        self.query, self.key, self.value = (
            nn.Sequential(nn.Linear(width, head), nn.ReLU(), nn.LayerNorm(head)) for _ in range(3)
        )
        self.update = nn.Sequential(
            nn.Linear(head, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, objects: Tensor) -> Tensor:  # (B, K, width), in and out
        query, key, value = self.query(objects), self.key(objects), self.value(objects)
        weights = (query @ key.mT / value.shape[-1] ** 0.5).softmax(dim=-1)  # (B, K, K)
        return self.norm(objects + self.update(weights @ value))
