"""Holds every row of the instruction table to llvm-mc, in both directions.

usage: table_agrees.py [PROCESSOR[,FEATURES] [SEED [SAMPLES_PER_FORM]]]
"""

import re
import sys

from mc import BIN, GCNC_MC, LLVM_MC_ANY, require_llvm, run

# Where LLVM's disassembly is not our text. Most of these would not assemble to the same bytes.
SPELLED_OUR_WAY = re.compile(
    r"""lit\(                             # a literal that could be an inline constant
      | 16(_e\d\d)?\ .*-(1[7-9]|[2-9]\d|\d{3,})\b  # a 16-bit literal with its high half set
      | s_waitcnt\ 0x                     # bits that belong to no counter
      | ds_swizzle.*offset:\d             # a pattern that swizzle() cannot give
      | s_sendmsg\w*\ \d                  # bits that belong to no field
      | sendmsg\(15,                      # a message to the host
      | v_(mad|fma)[am]k_.*0x[89a-f]\w\b   # LLVM misreads this K as an inline constant
      | dpp8:\[\d,\d,[23](,0){5}          # and these lanes
      | s_setreg_imm32.*0x(3[ef]|bf|40|c0)\w{6}$ # LLVM shows some of these as floats
    """,
    re.VERBOSE,
)


def instructions(listing):
    """The text and bytes of each instruction that --show-encoding gave."""
    found = re.findall(r"^\t(.*?) *; encoding: \[(.*)\]$", listing.decode(), re.MULTILINE)
    found = [(" ".join(text.split()), code) for text, code in found]
    return [(text, bytes(int(byte, 16) for byte in code.split(","))) for text, code in found]


def compare(claim, samples, actual, expected):
    if len(actual) != len(samples):
        sys.exit(f"{claim}: {len(actual)} instructions, not {len(samples)}")
    wrong = [(s, a, e) for s, a, e in zip(samples, actual, expected) if a != e]
    for (text, code), got, wanted in wrong[:: len(wrong) // 25 + 1]:
        print(f"  {text} [{code.hex(' ')}]\n    gives {got.hex(' ') if wanted is code else got}")
    print(f"{claim}: {len(samples) - len(wrong)} of {len(samples)}")
    return not wrong


def assemble_with_ours(target, texts, samples):
    code = run(GCNC_MC + target + ["-filetype=bin"], "\n".join(texts))
    pieces, start = [], 0
    for _, wanted in samples:
        pieces.append(code[start:start + len(wanted)])
        start += len(wanted)
    return pieces if start == len(code) else []


def main(configuration="gfx900", seed="1", samples_per_form="24"):
    require_llvm()
    processor, _, features = configuration.partition(",")
    target = [f"-mcpu={processor}", f"-mattr={features}"]
    llvm_mc = LLVM_MC_ANY + target
    lines = run([BIN / "isa-sample", seed, samples_per_form, processor, features])
    lines = lines.decode().splitlines()
    samples = [(text, bytes.fromhex(code)) for code, text in (line.split("\t") for line in lines)]
    texts, codes = zip(*samples)
    assembled = instructions(run(llvm_mc + ["-show-encoding"], "\n".join(texts)))

    plain = [sample for sample in samples if not SPELLED_OUR_WAY.search(sample[0])]
    hexadecimal = "\n".join(" ".join(f"0x{byte:02x}" for byte in code) for _, code in plain)
    decoded = instructions(run(llvm_mc + ["-disassemble", "-show-encoding"], hexadecimal))
    mnemonics = {text.split()[0] for text in texts}
    print(f"{len(mnemonics)} mnemonics, counting each encoding")

    agreed = [
        compare("llvm-mc assembles our text to our bytes", samples,
                [code for _, code in assembled], codes),
        compare("llvm-mc disassembles our bytes to our text", plain,
                [text for text, _ in decoded], [text for text, _ in plain]),
        compare("gcnc-mc assembles that text to those bytes", samples,
                assemble_with_ours(target, texts, samples), codes),
        mnemonics == {text.split()[0] for text, _ in plain},
    ]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
