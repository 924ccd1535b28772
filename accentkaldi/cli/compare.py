"""Measure the cross entropy between two Kaldi monophone systems."""

import argparse
from pathlib import Path

from accentkaldi.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", type=Path, metavar="DIR_A", help="a directory such as exp/mono")
    parser.add_argument("second", type=Path, metavar="DIR_B", help="another, of the same features")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a new CSV file for the table")


def main(arguments: argparse.Namespace) -> None:
    from accentkaldi.files import write_table
    from accentkaldi.pipeline.comparison import compare_systems

    if arguments.out and arguments.out.exists():
        raise UserError(f"{arguments.out} exists. Give --out the name of a new file.")
    table = compare_systems(arguments.first, arguments.second)
    print(f"Cross entropy: {table['contribution'].sum():.3f} bits, over {len(table)} phones\n")
    print(table.to_string(index=False, float_format="{:.3f}".format))
    if arguments.out:
        write_table(arguments.out, table)
