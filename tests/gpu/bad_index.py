"""An index is out of bounds, and the error shows some lines later."""

import torch

table = torch.zeros(10, device="cuda")
picked = table[torch.tensor([50], device="cuda")]  # launch
try:
    print((torch.ones(1000, device="cuda") * 2).sum().item())
except RuntimeError:
    print("caught")
