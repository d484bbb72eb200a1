"""OpenCL kernels in SPIR-V assembly, each as large in one respect as its argument says."""
from shaders import array, each


def kernel(body="", declarations="", decorations="", longs=0):
    """%out points to a uint, and %x is its value."""
    return f"""; Version: 1.0
OpCapability Kernel
OpCapability Addresses
OpCapability Int64
OpCapability Int8
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "run"
{decorations}
%void = OpTypeVoid
%bool = OpTypeBool
%char = OpTypeInt 8 0
%uint = OpTypeInt 32 0
%long = OpTypeInt 64 0
%zero = OpConstant %uint 0
%to_word = OpTypePointer CrossWorkgroup %uint
%to_constant = OpTypePointer UniformConstant %uint
%signature = OpTypeFunction %void %to_word {"%long " * longs}
{declarations}
%main = OpFunction %void None %signature
%out = OpFunctionParameter %to_word
{each(longs, "%argument{n} = OpFunctionParameter %long")}
%entry = OpLabel
%x = OpLoad %uint %out
{body}
OpReturn
OpFunctionEnd
"""


def arguments(bytes_):
    return kernel(longs=-(-bytes_ // 8) - 1)


def unused_array(length):
    return kernel("", f"%length = OpConstant %long {length}\n%array = OpTypeArray %char %length")


def table(length):
    return (array(length) + "%null = OpConstantNull %array\n"
            "%to_array = OpTypePointer UniformConstant %array\n"
            "%table = OpVariable %to_array UniformConstant %null\n")


def constants(bytes_):
    return kernel("%item = OpInBoundsPtrAccessChain %to_constant %table %zero %x\n"
                  "%y = OpLoad %uint %item\nOpStore %out %y", table(-(-bytes_ // 4)))


def aligned(bytes_):
    return kernel("OpStore %local %x",
                  "%to_local = OpTypePointer Workgroup %uint\n"
                  "%local = OpVariable %to_local Workgroup",
                  f"OpDecorate %local Alignment {1 << (bytes_ - 1).bit_length()}")


def nested_addresses(depth):
    return kernel(
        f"%y = OpLoad %uint %a{depth}\nOpStore %out %y",
        table(4) + "%a1 = OpSpecConstantOp %to_constant Bitcast %table\n" +
        each(depth - 1,
             "%a{n} = OpSpecConstantOp %to_constant InBoundsPtrAccessChain %a{p} %zero", 2))


def strings(*texts):
    """%string0 and on, all of one length."""
    codes = sorted({0, *"".join(texts).encode()})
    return (array(len(texts[0]) + 1, "%char") +
            "%to_array = OpTypePointer UniformConstant %array\n" +
            "".join(f"%char{code} = OpConstant %char {code}\n" for code in codes) +
            "".join(f"%text{n} = OpConstantComposite %array "
                    f"{' '.join(f'%char{code}' for code in text.encode())} %char0\n"
                    f"%string{n} = OpVariable %to_array UniformConstant %text{n}\n"
                    for n, text in enumerate(texts)))


def printed(bytes_):
    """The format's number is part of the record."""
    count = -(-bytes_ // 4) - 1
    return kernel(f"%y = OpExtInst %uint %std printf %string0 {'%x ' * count}",
                  strings("%d" * count))


def chosen_strings(count):
    return kernel(
        "%chosen1 = OpCopyObject %to_array %string1\n" +
        each(count - 1, "%is{n} = OpIEqual %bool %x %k{n}\n"
             "%chosen{n} = OpSelect %to_array %is{n} %string{n} %chosen{p}", 2) +
        f"%y = OpExtInst %uint %std printf %string0 %chosen{count}",
        strings("%s  ", *(f"{n:4}" for n in range(count))) +
        each(count, "%k{n} = OpConstant %uint {n}", 1))
