"""Trains a small network in PyTorch, after trying batches that do not fit in the device's memory.

Prints the batch size, each loss and a digest of the weights. With --time, prints instead the nanoseconds
of a step for each line that it reads.
"""

import hashlib
import os
import sys
import time

import torch

WIDTH = 256


def step(model, optimizer, inputs):
    optimizer.zero_grad()
    loss = torch.nn.functional.mse_loss(model(inputs), inputs.sin())
    loss.backward()
    optimizer.step()
    return loss


def first_batch_that_fits(model, optimizer):
    """The first is more than any device has. The second, at 32 GiB a layer, fills a large one midway."""
    for size in (1 << 30, 1 << 25, 1 << 10):
        try:
            step(model, optimizer, torch.ones(size, WIDTH, device="cuda"))
            return size
        except torch.OutOfMemoryError as error:
            print(error, file=sys.stderr)
            print(f"batch {size}: out of memory")
    sys.exit("no batch fits")


def train(model, optimizer):
    size = first_batch_that_fits(model, optimizer)
    for _ in range(20):
        print(
            f"batch {size}: loss {step(model, optimizer, torch.randn(size, WIDTH, device='cuda')).item()!r}"
        )
    weights = torch.nn.utils.parameters_to_vector(model.parameters()).tolist()
    print("weights", hashlib.sha256(repr(weights).encode()).hexdigest())


def time_steps(model, optimizer):
    """The batch is small, so the host's calls set the pace: the worst case for a shim."""
    inputs = torch.randn(64, WIDTH, device="cuda")
    for _ in sys.stdin:
        taken = []
        for _ in range(9):
            start = time.perf_counter_ns()
            step(model, optimizer, inputs)
            torch.cuda.synchronize()
            taken.append(time.perf_counter_ns() - start)
        print(sorted(taken)[len(taken) // 2], flush=True)


if __name__ == "__main__":
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    torch.use_deterministic_algorithms(True)
    torch.manual_seed(1)
    layers = [layer for _ in range(4) for layer in (torch.nn.Linear(WIDTH, WIDTH), torch.nn.GELU())]
    network = torch.nn.Sequential(*layers).cuda()
    (time_steps if sys.argv[1:] == ["--time"] else train)(network, torch.optim.Adam(network.parameters()))
