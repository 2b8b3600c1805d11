#!/usr/bin/env python3
"""Write base.pb.gz and new.pb.gz: two pprof files with a stack of nine frames for each function."""

import argparse
from pathlib import Path

from generated import write_pprof


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--functions", type=int, default=100_000)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for side in ("base", "new"):
        write_pprof(args.out / f"{side}.pb.gz", args.functions, side == "new")


if __name__ == "__main__":
    main()
