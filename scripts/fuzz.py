"""Fuzzes one of our parsers with atheris (pip install atheris), and keeps an input for each distinct fault.

Usage, from the repository: python -m scripts.fuzz PARSER [--seconds N] [--out DIR] [--data DIR]
"""

import argparse
import gc
import random
import re
import sys
import tempfile
import traceback
import warnings
from pathlib import Path
from types import FunctionType

import atheris

from tests.support.fuzzing import PARSERS, damaged, headers, real_headers

# Coverage is taken in the parsers alone: numba cannot compile instrumented code.
_WATCHED = re.compile(r"slickwatch\.alerts|slickdetect\.(scenes|geo|evaluation|model|learners\.(?!trees))")


def watch_parsers():
    for function in gc.get_objects():
        if isinstance(function, FunctionType) and _WATCHED.match(function.__module__ or ""):
            atheris.instrument_func(function)


def fuzz(samples, corpus, options):
    """An input's first byte chooses the sample, and the rest is its content."""
    faults = set()

    def mutate(data, most_bytes, seed):
        chance = random.Random(seed)
        number = data[0] % len(samples) if data else 0
        content = data[1:] if data and chance.random() < 0.8 else samples[number].good
        if chance.random() < 0.35:
            content = atheris.Mutate(content, most_bytes - 1)
        else:
            content = damaged(content, chance, keep_length=bool(samples[number].head_bytes))
        return (bytes([number]) + content)[:most_bytes]

    def try_input(data):
        sample = samples[data[0] % len(samples) if data else 0]
        try:
            sample.read_with(data[1:])
        except Exception as error:
            ours = [
                frame
                for frame in traceback.extract_tb(error.__traceback__)
                if "site-packages" not in frame[0]
            ]
            fault = f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
            if fault not in faults:
                faults.add(fault)
                (options.out / f"{fault}-{sample.file.name}").write_bytes(data[1:])
                (options.out / f"{fault}.txt").write_text(traceback.format_exc())
                print(f"FAULT {fault} in {sample.file.name}: {error}", flush=True)

    for number, sample in enumerate(samples):
        (corpus / str(number)).write_bytes(bytes([number]) + sample.good)
    limits = [f"-max_total_time={options.seconds}", "-timeout=30", "-rss_limit_mb=3000", "-max_len=30000"]
    arguments = [sys.argv[0], str(corpus), *limits, f"-artifact_prefix={options.out}/"]
    atheris.Setup(arguments, try_input, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parser", choices=PARSERS)
    parser.add_argument("--seconds", type=int, default=150)
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"), help="where faults are kept")
    parser.add_argument("--data", type=Path, help="real products, which add the ERS and CEOS headers")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    # Under --out, because the fuzzer ends the process without cleaning up.
    folder, corpus = (
        Path(tempfile.mkdtemp(prefix=f"{name}-", dir=options.out)) for name in ("files", "corpus")
    )
    samples = PARSERS[options.parser](folder)
    if options.data and PARSERS[options.parser] is headers:
        samples += real_headers(folder, options.data)
    watch_parsers()
    fuzz(samples, corpus, options)


if __name__ == "__main__":
    main()
