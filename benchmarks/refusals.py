"""What it costs to refuse input that is past a limit. Prints a Markdown table.

    python benchmarks/refusals.py

Each input is read in a fresh process. Exits 1 if one is taken, or outgrows its memory cap.
"""

import io
import pathlib
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator

from sfc_qplacer.descriptors import limits

#: In MB, for the whole process. An inventory file is the operator's own, and no user's.
CAPS = {"chain": 100, "body": 100, "package": 100, "inventory": 1000}
READ = """
import re, sys, time
from sfc_qplacer import InvalidInput, load_chain, load_inventory
from sfc_qplacer.descriptors import document, limits, package
readers = {
    "chain": load_chain,
    "body": lambda path: document.read(path, limits.BODY),
    "inventory": load_inventory,
    "package": lambda path: package.extract(open(path, "rb"), path),
}
start = time.process_time()
try:
    readers[sys.argv[1]](sys.argv[2])
except InvalidInput as error:
    peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
    print(time.process_time() - start, peak, error.cause)
else:
    sys.exit("it was taken")
"""


def zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def inputs() -> Iterator[tuple[str, str, bytes]]:
    laughs = b"a0: &a0 [x]\n" + b"".join(
        b"a%d: &a%d [%s]\n" % (n + 1, n + 1, b", ".join([b"*a%d" % n] * 10)) for n in range(12)
    )
    sizes = {"chain": limits.DESCRIPTOR, "body": limits.BODY, "inventory": limits.INVENTORY}
    for kind, size in sizes.items():
        yield kind, "200 MiB", b"#" * 200 * 2**20
        yield kind, "aliases for 10^12 values", laughs
        yield kind, "100,000 levels", b"[" * 100_000
        # As many as pass the count that comes before parsing.
        yield kind, "too many values, as JSON", b"[%s0]" % (b'{"a":0},' * (size.values - 1))
        yield kind, "too many values, as YAML", b"- a: 0\n" * size.values
    yield "package", "500 MiB once unpacked", zipped({"Definitions/a.yaml": b" " * 500 * 2**20})
    yield "package", "50,000 files", zipped({f"Definitions/{n}.yaml": b"" for n in range(50_000)})


def main(path: pathlib.Path) -> bool:
    within = True
    print("| input | ms | peak MB | refused as |")
    print("|---|---|---|---|")
    for kind, title, content in inputs():
        path.write_bytes(content)
        output = subprocess.check_output([sys.executable, "-c", READ, kind, path], text=True)
        seconds, kilobytes, cause = output.strip().split(maxsplit=2)
        peak = int(kilobytes) / 1024
        print(f"| {kind}: {title} | {1000 * float(seconds):,.0f} | {peak:.0f} | {cause} |")
        within &= peak < CAPS[kind]
    return within


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(pathlib.Path(scratch, "input")))
