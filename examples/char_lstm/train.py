"""Trains a character-level LSTM with hipwright's package, beside the same one with PyTorch's own
modules, and shows that their losses stay together.

Usage: python3 examples/char_lstm/train.py [--device cuda] [--steps N] [TEXT-FILE]
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import hipwright
import torch

WIDTH, HIDDEN, LENGTH, BATCH = 32, 128, 32, 16
NOISE = 1e-3  # rounding differs between the two, and training spreads it


class Model(torch.nn.Module):
    def __init__(self, lstm: Callable[..., Any]) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(256, WIDTH)
        self.lstm = lstm(WIDTH, HIDDEN, batch_first=True)
        self.scores = torch.nn.Linear(HIDDEN, 256)

    def forward(self, characters: torch.Tensor) -> torch.Tensor:
        return self.scores(self.lstm(self.embedding(characters))[0])


def losses(
    lstm: Callable[..., Any], adam: Callable[..., Any], text: torch.Tensor
) -> Iterator[float]:
    torch.manual_seed(0)
    model = Model(lstm).to(text.device)
    optimiser = adam(model.parameters(), lr=3e-3)
    places = torch.Generator().manual_seed(1)
    while True:
        starts = torch.randint(len(text) - LENGTH, (BATCH, 1), generator=places)
        batch = text[starts + torch.arange(LENGTH + 1)]
        loss = torch.nn.functional.cross_entropy(model(batch[:, :-1]).mT, batch[:, 1:])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        yield loss.item()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", type=Path, default=Path(__file__))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--steps", type=int, default=200)
    options = parser.parse_args()
    torch.backends.cudnn.allow_tf32 = False
    text = torch.tensor(list(options.text.read_bytes()), device=options.device)
    ours = losses(hipwright.nn.LSTM, hipwright.optim.FusedAdam, text)
    theirs = losses(torch.nn.LSTM, torch.optim.Adam, text)
    furthest = 0.0
    print("step  hipwright    PyTorch")
    for step, our, their in zip(range(1, options.steps + 1), ours, theirs, strict=False):
        furthest = max(abs(our - their) / their, furthest)
        if step == 1 or step % 20 == 0:
            print(f"{step:4} {our:10.6f} {their:10.6f}")
    print(f"The losses differ by at most {furthest:.1e} of their size.")
    return furthest < NOISE


if __name__ == "__main__":
    sys.exit(not main())
