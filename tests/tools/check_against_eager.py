#!/usr/bin/env python3
"""Checks random chains of layout operators against real eager PyTorch.

With constant sizes, every size, stride, offset and predicate must be eager's. With --symbols, each
chain is traced once and judged at many values: its checks must accept just what eager accepts, and
whatever it calls exact must be eager's.

    check_against_eager.py target/release/stridewise --chains 100000
    check_against_eager.py target/release/stridewise --chains 5000 --symbols 3 [--guarded]
    check_against_eager.py --pin --chains 600 > tests/data/eager_sample.shape
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from typing import Any

import eager_model
import torch
from chains import Chain, Drawer

Reply = dict[str, Any]
POINTS = 24
BATCH = 1000


def described(x: torch.Tensor) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    return tuple(x.shape), x.stride(), int(x.storage_offset())


def truth(question: str, values: dict[str, Any]) -> bool | None:
    try:
        return bool(eager_model.evaluate(question, values))
    except eager_model.TooLargeError:
        return None


def statements(chain: Chain, guarded: bool) -> list[str]:
    """One chain as a script. It replies with checks, the layout, its full form twice, and answers."""
    x = chain.last
    symbols = [
        f"backed {name} = {value} in [0, inf]" if guarded else f"unbacked {name} in [0, inf]"
        for name, value in chain.point.items()
    ]
    steps = [
        f"let x{i} = guarded({step})" if guarded else f"let x{i} = {step}"
        for i, step in enumerate(chain.steps)
    ]
    layout = f"({x}.shape, {x}.stride(), {x}.storage_offset())"
    reads = ["guards", f"show {layout}", f"let full = {layout}", "show full", "ask full == full"]
    return ["case chain", *symbols, *steps, *reads, *(f"ask {question}" for question in chain.questions)]


def faults(chain: Chain, replies: list[Reply], point: dict[str, int], guarded: bool) -> list[str]:
    """How the replies differ from eager at `point`."""
    values = chain.run(point)
    if any("error" in reply for reply in replies):
        rejects_only_the_last_step = values is None and len(replies) == 1
        after_a_fallback = chain.point and not replies[-1]["exact before"]
        return [] if rejects_only_the_last_step or after_a_fallback else [replies[-1]["error"]]
    recorded, shown, full, full_flag, *answers = replies
    accepted = all(eager_model.evaluate(check["condition"], point) for check in recorded["checks"])
    exact, constant = shown["exact"], not chain.point
    if constant and not exact:
        return ["not exact"]
    if not accepted or values is None:
        must_agree = exact and (accepted or not guarded or point == chain.point)
        return [f"accepted: {accepted}"] if must_agree and accepted != (values is not None) else []
    eager = sizes, strides, offset = described(values[chain.last])
    found = []
    own_sizes, own_strides, own_offset = eager_model.evaluate(shown["value"], point)
    matter = zip(sizes, strides, own_strides, strict=False)
    agrees = 0 in sizes or (offset == own_offset and all(n == 1 or a == b for n, a, b in matter))
    if exact and (own_sizes != sizes or not agrees or (constant and (own_strides, own_offset) != eager[1:])):
        found.append(f"shows {own_sizes, own_strides, own_offset}, not {eager}")
    if full_flag.get("exact", True) and eager_model.evaluate(full["value"], point) != eager:
        found.append(f"reads {eager_model.evaluate(full['value'], point)}, not {eager}")
    for question, reply in zip(chain.questions, answers, strict=True):
        answer = reply["answer"] if reply.get("exact", True) else "unknown"
        if (constant or answer != "unknown") and str(truth(question, values)).lower() not in (answer, "none"):
            found.append(f"{question} is not {answer}")
    return found


def trace(binary: str, chains: list[Chain], guarded: bool) -> list[list[Reply]]:
    """Each chain's replies. An error also says whether the layouts before it were exact."""
    lines: list[str] = []
    owners: list[tuple[int, bool]] = []
    for number, chain in enumerate(chains):
        for line in statements(chain, guarded):
            probes = [f"show {line.split()[1]}.storage_offset()"] if line.startswith("let x") else []
            lines += [line, *probes]
            owners += [(number, False)] + [(number, True)] * len(probes)
    command = [binary, "run", "--json", "-"]
    run = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(f"the command ended with status {run.returncode}: {run.stderr}")
    replies: list[list[Reply]] = [[] for _ in chains]
    exact = [True] * len(chains)
    for reply in map(json.loads, run.stdout.splitlines()):
        number, is_probe = owners[reply["line"] - 1]
        if is_probe and "error" not in reply:
            exact[number] = reply["exact"]
        else:
            replies[number].append({**reply, "exact before": exact[number]})
    return replies


def judge(chain: Chain, replies: list[Reply], rng: random.Random, guarded: bool, tally: Counter[str]) -> None:
    others = [{name: rng.choice([0, 1, 1, 2, 2, 3, 4, 5, 8]) for name in chain.point} for _ in range(POINTS)]
    tally["chains"] += 1
    tally["rejected"] += "error" in replies[-1]
    tally["exact"] += len(replies) > 1 and replies[1].get("exact", False)
    for point in [chain.point, *(others if chain.point else [])]:
        try:
            found = faults(chain, replies, point, guarded)
        except eager_model.TooLargeError:
            continue
        if found:
            tally["wrong"] += 1
            print(*statements(chain, guarded), f"# at {point}: {'; '.join(found)}", sep="\n", end="\n\n")
            return


def pin(chain: Chain) -> None:
    """Prints a constant chain with eager's answers as comments."""
    values, x = chain.run({}), chain.last
    lines = ["case chain", *(f"let x{i} = {step}" for i, step in enumerate(chain.steps))]
    if values is None:
        lines[-1] += "  # rejected"
    else:
        lines.append(f"show ({x}.shape, {x}.stride(), {x}.storage_offset())  # {described(values[x])}")
        answers = {question: truth(question, values) for question in chain.questions}
        known = {question: answer for question, answer in answers.items() if answer is not None}
        lines.append(f"show ({', '.join(known)})  # {tuple(known.values())}")
    print(*lines, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", nargs="?", default="stridewise")
    parser.add_argument("--chains", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--symbols", type=int, default=0, help="the most symbols in a chain")
    parser.add_argument(
        "--guarded", action="store_true", help="back the symbols, and let operators guard on them"
    )
    parser.add_argument("--pin", action="store_true", help="print eager's answers for `cargo test`")
    args = parser.parse_args()
    torch.set_num_threads(1)
    rng = random.Random(args.seed)
    tally = Counter[str](wrong=0)
    if args.pin:
        print(f"# Answers of eager torch {torch.__version__}, from tests/tools/check_against_eager.py --pin")
    for start in range(0, args.chains, BATCH):
        count = min(BATCH, args.chains - start)
        chains = [Drawer(rng, rng.randint(min(1, args.symbols), args.symbols)).draw() for _ in range(count)]
        if args.pin:
            for chain in chains:
                pin(chain)
            continue
        for chain, replies in zip(chains, trace(args.binary, chains, args.guarded), strict=True):
            judge(chain, replies, rng, args.guarded, tally)
    print(", ".join(f"{count} {what}" for what, count in tally.items()), file=sys.stderr)
    sys.exit(tally["wrong"] > 0)


if __name__ == "__main__":
    main()
